// This file has branches, calls and returns; and the instructions that only advise the hardware.

#include <algorithm>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/instructions/system_calls.hpp"
#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {
namespace {

std::vector<Operand> registers_of(Decoder& decoder, const Term& list) {
  std::vector<Operand> registers;
  for (const Term& term : list.parts) {
    const CallParameter* parameter = decoder.translator().call_parameter(term.name);
    if (!parameter) decoder.refuse();
    registers.insert(registers.end(), parameter->begin(), parameter->end());
  }
  return registers;
}

// A call is written as `call (result), function, (arguments), prototype`.
void decode_call(Decoder& decoder) {
  Translator& translator = decoder.translator();
  const std::vector<Term>& written = decoder.statement().operands;
  const auto callee = std::ranges::find(written, Term::Kind::kName, &Term::kind);
  if (callee == written.end()) decoder.refuse();
  for (auto term = written.begin(); term != written.end(); ++term) {
    if (term->kind != Term::Kind::kList) continue;
    for (const Operand& operand : registers_of(decoder, *term))
      term < callee ? decoder.add_output(operand) : decoder.add_input(operand);
  }
  while (decoder.operands_left() > 0) decoder.skip_term();

  Program& program = translator.program;
  CallSite site{nullptr};
  if (callee->name.starts_with('%')) {
    decoder.add_input(translator.input(*callee, Type::kU64));
  } else if (const auto found =
                 program.module.find_function(program.form, callee->name, &translator.file)) {
    site.callee = &program.function(found);
  } else {
    return decode_system_call(decoder, callee->name);
  }
  translator.function.callees.push_back(site.callee);
  decoder.set_flow(Flow::kCall);
  decoder.set_detail(std::make_shared<CallSite>(site));
}

void decode_branch(Decoder& decoder) {
  if (decoder.is("brx") && decoder.take("idx")) decoder.input<std::uint32_t>();
  decoder.set_flow(decoder.is("brx") ? Flow::kBranchByIndex : Flow::kBranch);
  decoder.set_targets(decoder.translator().targets(decoder.next_term().name));
  decoder.skip_term();
}

// Kernels run one after another here, so only the checks need to know of griddepcontrol.
void decode_griddepcontrol(Decoder& decoder) {
  const int operation = decoder.take_one_of({"wait", "launch_dependents"});
  if (operation < 0) decoder.refuse();
  const auto event =
      operation == 0 ? &Observer::on_grid_dependency_wait : &Observer::on_launch_dependents;
  decoder.run(
      [event](Warp& warp, const Instruction&) { warp.block.tell(event, warp.here(warp.active)); });
  decoder.translator().program.has_griddepcontrol = true;
}

bool is_hint(const Decoder& decoder) {
  constexpr auto kHints = std::to_array<std::string_view>(
      {"prefetch", "prefetchu", "applypriority", "discard", "pmevent"});
  return std::ranges::count(kHints, decoder.name()) > 0;
}

}  // namespace

bool decode_control(Decoder& decoder) {
  decoder.take("uni");  // It promises that all lanes agree.
  if (decoder.is("bra") || decoder.is("brx")) {
    decode_branch(decoder);
  } else if (decoder.is("call")) {
    decode_call(decoder);
  } else if (decoder.is("ret") || decoder.is("exit")) {
    decoder.set_flow(decoder.is("ret") ? Flow::kReturn : Flow::kExit);
  } else if (decoder.is("trap") || decoder.is("brkpt")) {
    decoder.run([](Warp& warp, const Instruction&) { warp.fail(Failure::Kind::kTrap); });
  } else if (decoder.is("nanosleep")) {
    decoder.skip_term();
    // A sleep between two tests of an mbarrier must not look like a wait for another cluster.
    decoder.run([](Warp& warp, const Instruction&) {
      if (!warp.block.program.has_mbarriers) warp.has_polled = true;
    });
  } else if (decoder.is("createpolicy")) {  // It advises the caches. Its value means nothing here.
    decoder.output<std::uint64_t>();
    decoder.run(
        [](Warp& warp, const Instruction& i) { warp.write(i.out(0), [](int) { return 0UL; }); });
    decoder.skip_the_rest();
  } else if (decoder.is("griddepcontrol")) {
    decode_griddepcontrol(decoder);
  } else if (is_hint(decoder)) {
    decoder.skip_the_rest();
  } else {
    return false;
  }
  return true;
}

}  // namespace course::sim::ptx
