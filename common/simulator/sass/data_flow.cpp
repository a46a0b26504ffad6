// This file passes the mark "came from the program's arrays" from each instruction's inputs to its
// outputs.

#include "common/simulator/sass/data_flow.hpp"

#include <algorithm>
#include <span>

namespace course::sim::sass {
namespace {

// The result is the operand's index into Warp::from_data, or kNone.
int place_of(const Operand& operand) {
  switch (operand.kind) {
    case Operand::kRegister:
    case Operand::kAddress:
      return operand.index;
    case Operand::kUniform:
      return Warp::kRegisters + operand.index;
    case Operand::kPredicate:
      return operand.index == Operand::kTrue
                 ? Operand::kNone
                 : Warp::kRegisters + Warp::kUniformRegisters + operand.index;
    default:
      return Operand::kNone;
  }
}

// A division or a root tests for special numbers, and then calls a slow subroutine. That happens so
// rarely that the branch does not count as a decision.
bool calls_soon(std::span<const Instruction> code) {
  constexpr std::size_t kSoon = 10;  // The call follows the test within this many instructions.
  return std::ranges::any_of(code.first(std::min(kSoon, code.size())), [](const Instruction& next) {
    return next.opcode && next.opcode->flow == Opcode::kCall;
  });
}

}  // namespace

DataFlow::DataFlow(const std::vector<Instruction>& program) {
  const auto add_to = [](std::vector<int>& places, const Operand& operand) {
    if (place_of(operand) != Operand::kNone) places.push_back(place_of(operand));
  };
  for (std::size_t index = 0; index < program.size(); ++index) {
    const Instruction& instruction = program[index];
    Dependences& own = dependences_.emplace_back(
        Dependences{.guard = place_of(instruction.guard), .output = place_of(instruction.out)});
    if (!instruction.opcode) continue;
    for (const Operand& operand : instruction.in) {
      add_to(own.inputs, operand);
      if (operand.kind != Operand::kAddress) continue;
      add_to(own.addresses, operand);
      own.has_address = true;
    }
    for (const Operand& operand : instruction.predicate_outputs)
      add_to(own.predicate_outputs, operand);
    const Opcode::ControlFlow flow = instruction.opcode->flow;
    own.is_decision = (flow == Opcode::kBranch || flow == Opcode::kExit) &&
                      !calls_soon(std::span(program).subspan(index));
    own.has_result = instruction.out.kind != Operand::kValue;
    own.is_never_worked_out =
        (!instruction.opcode->run && !instruction.predicate_outputs.empty()) ||
        instruction.has("F16x2") || instruction.has("BF16x2");
  }
}

void DataFlow::follow(const Execution& x) {
  const Dependences& own = dependences_[x.index];
  const bool is_skipped =
      x.active && ((own.has_result && x.parts_written == 0) || own.is_never_worked_out);
  if (is_skipped) is_exact_ = false;
  if (first_decision_) return;

  auto& from_data = x.warp.from_data;
  const auto any_from_data = [&](const std::vector<int>& places) {
    bool any = false;
    for (const int place : places) any |= from_data[place];
    return any;
  };
  const bool is_guarded_by_data = own.guard != Operand::kNone && from_data[own.guard];
  const bool is_data =
      is_guarded_by_data || is_skipped || x.reads_data || any_from_data(own.inputs);
  if ((own.is_decision && is_data) ||
      (own.has_address && (is_guarded_by_data || (x.active && any_from_data(own.addresses))))) {
    first_decision_ = x.index;
  }

  if (!x.active) return;
  if (own.output != Operand::kNone) {
    from_data[own.output] = is_data;
    for (int part = 1; part < x.parts_written; ++part) from_data[own.output + part] = is_data;
  }
  for (const int place : own.predicate_outputs) from_data[place] = is_data;
}

}  // namespace course::sim::sass
