// This file runs one warp's turn: it waits for operands, calls each instruction's handler, and
// follows branches. scheduler.cpp chooses the warp.

#include "common/simulator/sass/replay.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/simulator/sass/liveness.hpp"

namespace course::sim::sass {

Replay::Replay(const KernelLaunch& launch)
    : launch_(launch),
      spaces_(launch),
      program_(decode(
          launch.kernel,
          [&](int bank, std::uint64_t offset) { return spaces_.constants.read(bank, offset); })),
      needed_(program_.size(), Needed::kResult),
      counts_(program_.size()),
      has_queues_(std::ranges::any_of(program_, [](const Instruction& instruction) {
        return instruction.opcode && instruction.opcode->is_queued;
      })) {
  spaces_.queues_stores = has_queues_;
}

void Replay::start_measuring(Counter* counter, TimingModel* timing) {
  spaces_.counter = counter;
  spaces_.timing = timing;
  spaces_.undo_log.emplace();
  const std::vector<bool> is_dead = find_dead_results(program_);
  for (InstructionIndex index = 0; index < program_.size(); ++index) {
    if (is_dead[index])
      needed_[index] =
          is_plain_arithmetic(program_[index]) ? Needed::kNothing : Needed::kOnlyRequest;
  }
}

// This function tells the timing model how much all runs of one instruction used each unit.
void Replay::report_work(InstructionIndex index, const Count& count, TimingModel& timing) const {
  const Instruction& instruction = program_[index];
  const Opcode& opcode = *instruction.opcode;
  const auto runs = static_cast<double>(count.runs);
  const TensorWork& product = instruction.tensor_work;
  const double amount = opcode.unit == kTensor ? tensor_core_cycles(launch_.gpu, product) : 1;
  timing.add_work(index, kIssue, runs);
  if (opcode.unit != kIssue && instruction.out.kind != Operand::kUniform)
    timing.add_work(index, opcode.unit, runs * amount);
  if (product.is_wgmma) {
    timing.add_work(index, kQueuedTensor, runs * amount);
    timing.add_work(index, kShared, runs * instruction.shared_wavefronts);
    timing.add_work(index, kQueuedShared, runs * instruction.shared_wavefronts);
  }
  if (opcode.unit == kMultiply && opcode.name.starts_with('H'))
    timing.add_work(index, kHalves, runs);
  if (opcode.name == "F2F" && instruction.has("F64"))
    timing.add_work(index, kDoubleConversions, runs);
  // A division starts from a reciprocal, for which it rounds the divisor up.
  if (opcode.name == "I2F" && instruction.has("RP"))
    timing.add_work(index, kIntegerDivisions, runs);
  timing.add_work(index, kWaiting, count.waited_for);
  timing.add_flops(opcode.flops * static_cast<double>(count.lanes) +
                   2 * product.multiply_adds * runs);
}

void Replay::stop_measuring() {
  Counter* const counter = std::exchange(spaces_.counter, nullptr);
  TimingModel* const timing = std::exchange(spaces_.timing, nullptr);
  for (InstructionIndex index = 0; index < program_.size(); ++index) {
    const Count count = std::exchange(counts_[index], {});
    if (count.runs == 0) continue;
    if (counter) counter->count_runs(index, count.runs, count.lanes);
    if (timing) report_work(index, count, *timing);
  }
  spaces_.undo_log.reset();
  std::ranges::fill(needed_, Needed::kResult);
}

void Replay::discard_measurements() {
  spaces_.counter = nullptr;
  spaces_.timing = nullptr;
  stop_measuring();
}

// A warp's turn ends where it would wait for memory, and at every branch, barrier or other control
// flow.
void Replay::take_turn(Warp& warp) {
  // This limit, in cycles, keeps warps that share a queue in step.
  constexpr double kLongestTurn = 100;
  const double end = has_queues_ ? warp.now.cycles + kLongestTurn : INFINITY;
  const Delay& wgmma_ends =
      spaces_.block_of(warp).tensor_cores_free[warp.number % kTensorCoresInSm];
  while (warp.now.cycles < end) {
    Paths::Path& path = warp.paths.running();
    const InstructionIndex index = path.next;
    if (index >= program_.size()) throw CannotReplay("it jumps out of its code");
    const Instruction& instruction = program_[index];
    if (instruction.needs_linking)
      throw CannotReplay("with -rdc, only the linker knows where its variables and functions are");
    if (!instruction.opcode)
      throw CannotReplay(fmt::format("`{}` is not known", launch_.kernel.sass->at(index).text));
    if (wait_for_operands(warp, instruction)) return;

    ++path.next;
    ++spaces_.effort;
    Execution x{instruction, index, warp, path.lanes, spaces_, needed_[index] != Needed::kResult};
    x.active &= x.holds(instruction.guard);
    const bool changes_flow = instruction.opcode->flow != Opcode::kPlain;
    const Mask counted = x.active && !changes_flow ? x.active : path.lanes;
    const bool runs = x.active != 0;
    if (needed_[index] == Needed::kNothing) {
      x.skip_result(1);
    } else if (runs && instruction.opcode->run) {
      instruction.opcode->run(x);
    }
    if (x.must_sleep) return warp.paths.sleep_at(index);
    ++counts_[index].runs;
    counts_[index].lanes += counted == kAllLanes ? kLanes : std::popcount(counted);
    data_flow_.follow(x);
    if (runs && instruction.write_scoreboard != Operand::kNone) {
      warp.scoreboards[instruction.write_scoreboard].postpone_to({warp.now + x.delay, index});
    }
    warp.now.cycles +=
        instruction.stall_cycles * (warp.now < wgmma_ends ? kSlowdownBesideWgmma : 1);
    if (runs && changes_flow) return run_control_flow(warp, x);
  }
}

// The result says whether the wait was long enough to end the warp's turn.
bool Replay::wait_for_operands(Warp& warp, const Instruction& instruction) {
  Arrival& last = warp.awaited;
  for (unsigned boards = instruction.wait_mask; boards; boards &= boards - 1) {
    last.postpone_to(warp.scoreboards[std::countr_zero(boards)]);
  }
  const double cycles = last.time.cycles - warp.now.cycles;
  if (cycles <= 0) return false;
  const std::string_view cause = program_[last.cause].opcode->name;
  // A producer warp that waits for a free stage holds nothing back.
  if (cause != "SYNCS") counts_[last.cause].waited_for += cycles;
  warp.now = last.time;
  return cycles > kL1Latency / 2 && (has_queues_ || cause.starts_with("LDG"));
}

// Some calls go to the driver's code, which is not in the listing. A call can be skipped if the
// kernel needs nothing from it.
void Replay::skip_system_call(const Execution& x) {
  const std::string name = spaces_.constants.system_call_at(x.in<std::uint64_t>(0)[x.first_lane()]);
  if (name.empty()) throw CannotReplay("it calls a function that was compiled separately");
  if (name == "__assertfail") throw CannotReplay("an assertion fails, with this data");
  if (name != "vprintf" && name != "free")
    throw CannotReplay(fmt::format("it calls {}, which is the driver's", name));
  spaces_.has_left_out_results = true;
}

// This function carries out a branch, a call, an exit or a barrier, by changing the warp's paths.
void Replay::run_control_flow(Warp& warp, Execution& x) {
  Paths& paths = warp.paths;
  const std::vector<Operand>& in = x.instruction.in;
  const bool has_condition = !in.empty() && in[0].kind == Operand::kPredicate;
  const Mask lanes = has_condition ? x.active & x.test(0) : x.active;
  Opcode::ControlFlow flow = x.instruction.opcode->flow;
  // BRA.DIV leads to slow code for lanes that have not reconverged, or that do not all pass its
  // guard.
  if (x.has("DIV") && x.active != paths.running().lanes)
    return paths.jump(paths.running().lanes, in.back().value);
  if (x.has("DIV")) flow = Opcode::kWarpSync;
  if (flow == Opcode::kCall && !x.has("ABS") && in.at(0).kind == Operand::kRegister)
    flow = Opcode::kJump;
  switch (lanes ? flow : Opcode::kPlain) {
    case Opcode::kCall:
      if (x.has("ABS")) return skip_system_call(x);
      [[fallthrough]];
    case Opcode::kBranch:
      paths.jump(x.has("ANY") ? paths.running().lanes : lanes, in.back().value);
      if (in.back().value <= x.index) paths.yield();
      return;
    case Opcode::kJump: {  // Lanes with another target try again.
      const Lanes<std::uint32_t> targets = x.bits(has_condition);
      const std::uint32_t target = targets[std::countr_zero(lanes)];
      const Mask along = lanes & lanes_where([&](int lane) { return targets[lane] == target; });
      paths.jump(lanes, x.index);
      return paths.jump(along, target / kInstructionBytes);
    }
    case Opcode::kExit:
      return paths.end(lanes);
    case Opcode::kSetConvergence:
      return void(warp.convergence_barriers.at(in.at(has_condition).value) = lanes);
    case Opcode::kBreak:
      return void(warp.convergence_barriers.at(in.back().value) &= ~lanes);
    case Opcode::kConverge:
      return paths.wait(lanes, warp.convergence_barriers.at(in.back().value), true);
    case Opcode::kWarpSync:
      warp.sync_mask = in.size() > x.has("DIV") ? x.in<Mask>(0)[x.first_lane()] : ~0U;
      if (x.has("EXCLUSIVE")) {  // Lanes that name another mask try again.
        paths.jump(lanes, x.index);
        paths.jump(lanes & (warp.sync_mask | kLaneBit[x.first_lane()]), x.index + 1);
      }
      return paths.wait(lanes & paths.running().lanes, warp.sync_mask);
    case Opcode::kBarrier: {
      Block& block = spaces_.block_of(warp);
      return block.barriers.arrive(x, lanes, block.warps);
    }
    case Opcode::kTrap:
      throw CannotReplay("a thread traps");
    case Opcode::kPlain:
      return;
  }
}

}  // namespace course::sim::sass
