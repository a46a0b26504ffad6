#include "common/simulator/sass/replay.hpp"

#include <fmt/format.h>

#include "common/simulator/sass/liveness.hpp"

namespace course::sim::sass {
namespace {

// The multiply-adds of a tensor core's instruction, counted as FP16's.
double size_of_product(const Instruction& instruction) {
  return instruction.has("884")                                ? 256
         : instruction.has("1688") && !instruction.has("TF32") ? 1024
                                                               : 2048;
}

}  // namespace

Replay::Replay(const KernelLaunch& launch)
    : launch_(launch),
      spaces_(launch),
      program_(decode(
          launch.kernel,
          [&](int bank, std::uint64_t offset) { return spaces_.constants.read(bank, offset); })),
      needed_(program_.size(), Needed::kResult),
      counts_(program_.size()),
      warps_((threads_in(launch.shape) + kLanes - 1) / kLanes) {}

void Replay::watch(Counter* counter, TimingModel* timing) {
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

void Replay::hand_in_work(InstructionIndex index, const Count& count, TimingModel& timing) const {
  const Instruction& instruction = program_[index];
  const Opcode& opcode = *instruction.opcode;
  const auto runs = static_cast<double>(count.runs);
  const double product = opcode.unit == kTensor ? size_of_product(instruction) : 0;
  timing.add_work(index, kIssue, runs);
  if (opcode.unit != kIssue && instruction.out.kind != Operand::kUniform)
    timing.add_work(index, opcode.unit, runs * std::max(1.0, product));
  if (opcode.name == "F2F" && instruction.has("F64"))
    timing.add_work(index, kDoubleConversions, runs);
  // A division starts from a reciprocal, for which it rounds the divisor up.
  if (opcode.name == "I2F" && instruction.has("RP"))
    timing.add_work(index, kIntegerDivisions, runs);
  timing.add_work(index, kWaiting, count.waited_for);
  timing.add_flops(opcode.flops * static_cast<double>(count.lanes) + 2 * product * runs);
}

void Replay::stop_watching() {
  Counter* const counter = std::exchange(spaces_.counter, nullptr);
  TimingModel* const timing = std::exchange(spaces_.timing, nullptr);
  for (InstructionIndex index = 0; index < program_.size(); ++index) {
    const Count count = std::exchange(counts_[index], {});
    if (count.runs == 0) continue;
    if (counter) counter->count_runs(index, count.runs, count.lanes);
    if (timing) hand_in_work(index, count, *timing);
  }
  spaces_.undo_log.reset();
  std::ranges::fill(needed_, Needed::kResult);
}

void Replay::forget_watched_blocks() {
  spaces_.counter = nullptr;
  spaces_.timing = nullptr;
  stop_watching();
}

bool Replay::run_block(std::uint64_t index, std::uint64_t most_effort) {
  spaces_.block_index = block_at(launch_.shape, index);
  spaces_.barriers.reset();
  spaces_.copies_arrive = {};
  for (int number = 0; Warp & warp : warps_) {
    warp.number = number++;
    warp.paths.start(lanes_where(
        [&](int lane) { return 0U + warp.number * kLanes + lane < threads_in(launch_.shape); }));
    warp.now = {};
    warp.polls = 0;
    warp.scoreboards = {};
    warp.copies = warp.awaited = {};
    warp.commit_groups.clear();
    warp.from_data = {};
  }
  const std::uint64_t before = effort();
  bool more = true;
  while (more && effort() - before < most_effort) {
    more = false;
    for (Warp& warp : warps_) {
      if (!warp.paths.choose()) continue;
      take_turn(warp);
      more = true;
    }
    more = more || spaces_.barriers.release_all(warps_);
  }
  if (spaces_.timing) {
    Delay duration;
    for (const Warp& warp : warps_) duration = std::max(duration, warp.now);
    spaces_.timing->end_block(duration);
  }
  return !more;
}

// A warp's turn ends where it would wait for memory, goes round a loop, or parts or meets.
void Replay::take_turn(Warp& warp) {
  while (true) {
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
    ++counts_[index].runs;
    const bool steers = instruction.opcode->flow != Opcode::kPlain;
    const Mask counted = x.active && !steers ? x.active : path.lanes;
    counts_[index].lanes += counted == kAllLanes ? kLanes : std::popcount(counted);
    const bool runs = x.active != 0;
    if (needed_[index] == Needed::kNothing) {
      x.skip_result(1);
    } else if (runs && instruction.opcode->run) {
      instruction.opcode->run(x);
    }
    data_flow_.follow(x);
    if (runs && instruction.write_scoreboard != Operand::kNone) {
      Arrival& arrival = warp.scoreboards[instruction.write_scoreboard];
      if (arrival.time < warp.now + x.delay) arrival = {warp.now + x.delay, index};
    }
    warp.now.cycles += instruction.stall_cycles;
    if (runs && steers) return steer(warp, x);
  }
}

// Returns whether the wait was a long one.
bool Replay::wait_for_operands(Warp& warp, const Instruction& instruction) {
  Arrival& last = warp.awaited;
  for (unsigned boards = instruction.wait_mask; boards; boards &= boards - 1) {
    const Arrival& arrival = warp.scoreboards[std::countr_zero(boards)];
    if (last.time < arrival.time) last = arrival;
  }
  const double cycles = last.time.cycles - warp.now.cycles;
  if (cycles <= 0) return false;
  counts_[last.cause].waited_for += cycles;
  warp.now = last.time;
  return cycles > kL1Latency / 2 && program_[last.cause].opcode->name.starts_with("LDG");
}

// Some calls go to the driver's code, which is not in the listing. Those that give the kernel
// nothing that it needs can be left out.
void Replay::skip_system_call(const Execution& x) {
  const std::string name = spaces_.constants.system_call_at(x.in<std::uint64_t>(0)[x.first_lane()]);
  if (name.empty()) throw CannotReplay("it calls a function that was compiled separately");
  if (name == "__assertfail") throw CannotReplay("an assertion fails, with this data");
  if (name != "vprintf" && name != "free")
    throw CannotReplay(fmt::format("it calls {}, which is the driver's", name));
  spaces_.has_left_out_results = true;
}

void Replay::steer(Warp& warp, Execution& x) {
  Paths& paths = warp.paths;
  const std::vector<Operand>& in = x.instruction.in;
  const bool has_condition = !in.empty() && in[0].kind == Operand::kPredicate;
  const Mask lanes = has_condition ? x.active & x.test(0) : x.active;
  Opcode::Flow flow = x.instruction.opcode->flow;
  // BRA.DIV leads to slow code for lanes that have not met, or that do not all pass its guard.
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
      paths.jump(lanes, in.back().value);
      if (in.back().value <= x.index) paths.yield();
      return;
    case Opcode::kJump: {  // Lanes that go elsewhere try again.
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
      return paths.wait(lanes, warp.convergence_barriers.at(in.back().value));
    case Opcode::kWarpSync:
      warp.sync_mask = in.size() > x.has("DIV") ? x.in<Mask>(0)[x.first_lane()] : ~0U;
      if (x.has("EXCLUSIVE")) {  // Lanes that name another mask try again.
        paths.jump(lanes, x.index);
        paths.jump(lanes & (warp.sync_mask | kLaneBit[x.first_lane()]), x.index + 1);
      }
      return paths.wait(lanes & paths.running().lanes, warp.sync_mask);
    case Opcode::kBarrier:
      return spaces_.barriers.arrive(x, lanes, warps_);
    case Opcode::kTrap:
      throw CannotReplay("a thread traps");
    case Opcode::kPlain:
      return;
  }
}

}  // namespace course::sim::sass
