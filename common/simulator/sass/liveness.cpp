// This file is a backward liveness analysis of a kernel's machine code.

#include "common/simulator/sass/liveness.hpp"

#include <algorithm>

#include "common/simulator/sass/addresses.hpp"

namespace course::sim::sass {
namespace {

// Predicates, uniform registers, and shared and local memory always count as live. Global memory
// counts as one more register. No other block may read what this block stores there, unless the
// store is volatile, or a fence or an atomic follows it.
constexpr int kGlobalMemory = Warp::kRegisters;
using Live = std::bitset<kGlobalMemory + 1>;

Live registers_at(const Operand& operand, int count) {
  const bool has_register = operand.kind == Operand::kRegister ||
                            (operand.kind == Operand::kAddress && operand.index != Operand::kNone);
  return has_register ? Live((1U << count) - 1) << operand.index : Live();
}

bool is_one_of(const Instruction& instruction, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, instruction.opcode->name) != names.end();
}

// An Effect is what an instruction does to the live registers. Where that is not certain, it errs
// on the safe side: it reads too many registers, and overwrites too few.
struct Effect {
  Live reads = {}, overwrites = {};
  Live result = {}, reads_for_result = {};  // The second set matters only if the result is live.
  std::vector<std::size_t> next = {};       // These instructions may follow.
};

// The result is an upper bound.
int registers_in_operand(const Instruction& instruction, const Operand& operand) {
  if (instruction.opcode->name == "IMAD" && &operand < &instruction.in.at(2)) return 1;
  if (is_plain_arithmetic(instruction) || instruction.opcode->unit == kLogic) return 1;
  return instruction.opcode->unit == kIssue ? 4 : 2;
}

void add_reads(const Instruction& instruction, Effect& effect) {
  const Opcode& opcode = *instruction.opcode;
  if (opcode.unit == kTensor) return;
  const bool is_in_shared = is_one_of(instruction, {"LDS", "STS", "LDSM"});
  const int stored_parts = std::max(1, width_of(instruction) / 4);
  for (const Operand& operand : instruction.in) {
    if (operand.kind == Operand::kAddress) {
      effect.reads |= registers_at(operand, is_in_shared ? 1 : 2);
    } else if (is_one_of(instruction, {"STG", "STS", "STL"})) {
      (effect.result.any() ? effect.reads_for_result : effect.reads) |=
          registers_at(operand, stored_parts);
    } else if (opcode.run || opcode.flow != Opcode::kPlain) {
      const int parts = registers_in_operand(instruction, operand);
      (effect.result.any() ? effect.reads_for_result : effect.reads) |=
          registers_at(operand, parts);
    }
  }
}

Effect effect_of(const Instruction& instruction, std::size_t index) {
  if (!instruction.opcode) return {};  // The replay would end here.
  const Opcode& opcode = *instruction.opcode;
  const bool is_load = is_one_of(instruction, {"LD", "LDG", "LDS", "LDL"});
  const int parts = is_load ? std::max(1, width_of(instruction) / 4) : 1 + instruction.has("WIDE");
  Effect effect;
  if (is_load || is_plain_arithmetic(instruction))
    effect.result = registers_at(instruction.out, parts);
  if (opcode.name == "STG" && !instruction.has("STRONG")) effect.result.set(kGlobalMemory);
  if (is_one_of(instruction, {"LD", "LDG"})) effect.reads_for_result.set(kGlobalMemory);
  if (is_one_of(instruction, {"BAR", "MEMBAR", "ATOM", "ATOMG", "RED", "REDG", "LDGSTS", "UBLKCP",
                              "UTMALDG", "TEX", "TLD", "TLD4"}))
    effect.reads.set(kGlobalMemory);
  add_reads(instruction, effect);

  const bool is_guarded = instruction.guard.index != Operand::kTrue || instruction.guard.inverted;
  if (opcode.run && opcode.unit != kTensor && !is_guarded)
    effect.overwrites = registers_at(instruction.out, parts);
  if (opcode.flow == Opcode::kJump || opcode.flow == Opcode::kCall) effect.reads.set();
  if (opcode.flow == Opcode::kBranch) effect.next.push_back(instruction.in.back().value);
  const bool always_leaves =
      !is_guarded &&
      ((opcode.flow == Opcode::kExit && instruction.in.empty()) ||
       (opcode.flow == Opcode::kBranch && instruction.in.size() == 1 && !instruction.has("DIV")));
  if (!always_leaves) effect.next.push_back(index + 1);
  return effect;
}

}  // namespace

bool is_plain_arithmetic(const Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  return (opcode.unit == kFloat || opcode.unit == kLogic || opcode.unit == kMultiply) &&
         opcode.run && instruction.out.kind == Operand::kRegister &&
         instruction.predicate_outputs.empty() && !instruction.has("WIDE") &&
         !instruction.has("HI") && opcode.name != "CS2R";
}

std::vector<bool> find_dead_results(const std::vector<Instruction>& program) {
  std::vector<Effect> effects;
  effects.reserve(program.size());
  for (const Instruction& instruction : program)
    effects.push_back(effect_of(instruction, effects.size()));

  // A loop carries liveness from its start back to its end, so this repeats until nothing changes.
  std::vector<Live> live_before(program.size() + 1);
  std::vector<bool> is_dead(program.size());
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (std::size_t index = program.size(); index-- > 0;) {
      const Effect& effect = effects[index];
      Live live;
      for (const std::size_t next : effect.next)
        live |= live_before[std::min(next, program.size())];
      is_dead[index] = effect.result.any() && (effect.result & live).none();
      live = (live & ~effect.overwrites) | effect.reads;
      if (!is_dead[index]) live |= effect.reads_for_result;
      has_changed |= std::exchange(live_before[index], live) != live;
    }
  }
  return is_dead;
}

}  // namespace course::sim::sass
