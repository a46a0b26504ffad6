#include "common/simulator/ptx/warp_runner.hpp"

#include <algorithm>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/special_registers.hpp"
#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {
namespace {

// A warp's turn ends after so many trips round its loops. One that spins on a flag must soon give
// way to whoever will set it.
constexpr int kTripsInTurn = 4096, kPollsInTurn = 32;

}  // namespace

WarpRunner::WarpRunner(Block& block, unsigned number)
    : warp(block, number),
      special_registers_(block.program.special_registers.size() *
                         register_bytes(Operand::Width::k32) / sizeof(RegisterPiece)) {
  warp.banks = {nullptr, block.program.constants(),
                reinterpret_cast<std::byte*>(special_registers_.data())};
  set_special_registers(false);
}

void WarpRunner::set_special_registers(bool only_those_of_block) {
  const RunSettings& settings = warp.block.settings;
  ThreadPlace place{settings.shape,
                    settings.gpu,
                    settings.static_shared_bytes,
                    settings.grid_barrier,
                    warp.block.id.number,
                    warp.block.id.rank,
                    0};
  Operand to{.offset = sizeof(RegisterHeader), .bank = Operand::Bank::kSpecial};
  warp.in_frame = kAllLanes;
  for (const int which : warp.block.program.special_registers) {
    const SpecialRegister& special = special_register(which);
    if (special.varies == SpecialRegister::kByBlock) {
      warp.write_uniform(to, special.value(place), kAllLanes);
    } else if (!only_those_of_block) {
      const Lanes<std::uint32_t> values = for_lanes([&](int lane) {
        place.thread = warp.number * kLanes + lane;
        return special.value(place);
      });
      const bool is_uniform = std::ranges::count(values, values[0]) == kLanes;
      is_uniform ? warp.write_uniform(to, values[0], kAllLanes)
                 : warp.write_bits(to, values, kAllLanes);
    }
    to.offset += register_bytes(to.width);
  }
}

void WarpRunner::start() {
  set_special_registers(true);
  const unsigned threads = threads_in(warp.block.settings.shape) - warp.number * kLanes;
  alive_ = threads >= kLanes ? kAllLanes : kLaneBit[threads] - 1;
  Frame& frame = warp.block.take_frame(warp.block.program.kernel(), nullptr, nullptr);
  frame.lanes = alive_;
  warp.block.memory.forget_local(warp.number, alive_, 0, frame.function.local_bytes);
  paths_.assign(1, {frame.function.code.data(), &frame, alive_});
  is_at_barrier = false;
  cluster_arrivals = cluster_waits = 0;
  warp.waiting_lanes = warp.pausing_lanes = 0;
  copies.clear();
  if (!unset_in_stack.empty()) unset_in_stack.clear();
}

void WarpRunner::enter(Frame& frame) {
  warp.frame = &frame;
  warp.in_frame = frame.lanes;
  warp.banks[0] = reinterpret_cast<std::byte*>(frame.registers.data());
  warp.has_taints = !frame.taints.empty();
}

void WarpRunner::add_path(const Path& path) {
  if (!path.lanes) return;
  for (Path& other : paths_) {
    if (other.next != path.next || other.frame != path.frame || other.state != path.state) continue;
    other.lanes |= path.lanes;
    return;
  }
  paths_.push_back(path);
}

// This takes the one that is deepest in calls and, among those of one call, at the earliest
// instruction.
std::optional<WarpRunner::Path> WarpRunner::take_ready_path() {
  auto behind = paths_.end();
  for (auto path = paths_.begin(); path != paths_.end(); ++path) {
    if (path->state != State::kReady) continue;
    if (behind == paths_.end() || path->frame->depth > behind->frame->depth ||
        (path->frame == behind->frame && path->next < behind->next))
      behind = path;
  }
  if (behind == paths_.end()) return std::nullopt;
  const Path taken = *behind;
  paths_.erase(behind);
  return taken;
}

// This gives where this path will catch up with another. It is null if none is ahead of it.
const Instruction* WarpRunner::next_path_ahead(const Path& path) const {
  const Instruction* nearest = nullptr;
  for (const Path& other : paths_) {
    if (other.state == State::kReady && other.frame == path.frame &&
        (!nearest || other.next < nearest))
      nearest = other.next;
  }
  return nearest;
}

WarpRunner::Stop WarpRunner::run() {
  trips_in_turn_ = polls_in_turn_ = 0;
  is_busy_ = false;
  do {
    while (const std::optional<Path> path = take_ready_path()) run_path(*path);
  } while (release_warp_sync());

  const auto count = [&](State state) { return std::ranges::count(paths_, state, &Path::state); };
  if (paths_.empty()) return Stop::kFinished;
  if (count(State::kAtBarrier) == std::ssize(paths_)) return Stop::kAtBarrier;
  if (count(State::kYielded) == 0) {
    const Path& stuck = *std::ranges::find(paths_, State::kAtWarpSync, &Path::state);
    enter(*stuck.frame);
    warp.instruction = stuck.next;
    const Path& other = &stuck == &paths_.front() ? paths_.back() : paths_.front();
    const bool is_aligned = stuck.next->flow == Flow::kWholeWarp;
    throw Failure{.kind = is_aligned ? Failure::Kind::kWarpApart : Failure::Kind::kWarpDeadlock,
                  .who = warp.here(stuck.lanes),
                  .mask = awaited_by(*stuck.next, stuck.lanes),
                  .other = other.frame->code_of(other.next)};
  }
  for (Path path : std::exchange(paths_, {})) {
    if (path.state == State::kYielded) path.state = State::kReady;
    add_path(path);
  }
  if (polls_in_turn_ >= (is_busy_ ? kPollsInTurn : 1)) return Stop::kPolling;
  return is_busy_ ? Stop::kEndOfTurn : Stop::kWaiting;
}

// This is the interpreter's inner loop.
void WarpRunner::run_path(Path path) {
  Warp& w = warp;
  for (bool goes_on = true; goes_on;) {
    enter(*path.frame);
    const Instruction* const ahead = next_path_ahead(path);
    if (ahead && ahead <= path.next) return add_path(path);

    const Instruction* instruction = path.next;
    Mask lanes = 0;
    for (; instruction != ahead; ++instruction) {
      lanes = path.lanes;
      if (instruction->is_guarded) {
        const Mask guard = w.read<bool>({.offset = instruction->guard}).mask;
        lanes &= instruction->is_guard_negated ? ~guard : guard;
      }
      w.instruction = instruction;
      w.active = lanes;
      if (instruction->flow != Flow::kPlain) break;
      if (!lanes) continue;
      if (w.has_taints) pass_taint_on(w);
      instruction->run(w, *instruction);
    }
    w.block.instructions += instruction - path.next + 1;
    path.next = instruction;
    if (instruction == ahead) return add_path(path);
    goes_on = steer(path, lanes);
  }
}

// `lanes` are those of the path for which the instruction's guard holds. Each of these functions
// returns true if the path goes on at once, and otherwise leaves its lanes among the other paths.
bool WarpRunner::steer(Path& path, Mask lanes) {
  const Instruction& instruction = *path.next;
  if (warp.has_taints && instruction.is_guarded) {
    warp.active = path.lanes;
    announce_use(warp, {.offset = instruction.guard}, Use::kBranch);
    warp.active = lanes;
  }
  if (!lanes) {
    ++path.next;
    return true;
  }
  switch (instruction.flow) {
    case Flow::kBranch:
      return branch(path, lanes);
    case Flow::kBranchByIndex:
      return branch_by_index(path, lanes);
    case Flow::kCall:
      return call(path, lanes);
    case Flow::kReturn:
      if (path.frame->function.has_barrier || !path.frame->caller)
        warp.block.tell(&Observer::on_return, warp.here(lanes));
      if (path.frame->caller) return return_from_call(path, lanes);
      [[fallthrough]];
    case Flow::kExit:
      add_path({path.next + 1, path.frame, path.lanes & ~lanes});
      finish(path.frame, lanes);
      return false;
    case Flow::kBarrier:
      return wait(path, lanes, State::kAtBarrier);
    default:
      if (awaited_by(instruction, lanes) & alive_ & ~lanes)
        return wait(path, lanes, State::kAtWarpSync);
      offer();
      if (!run_warp_sync(lanes)) return wait(path, lanes, State::kYielded);
      ++path.next;
      return true;
  }
}

bool WarpRunner::branch(Path& path, Mask lanes) {
  const Instruction* const from = path.next;
  add_path({from + 1, path.frame, path.lanes & ~lanes});
  path.next = path.frame->function.code.data() + from->target;
  path.lanes = lanes;
  if (path.next > from) return true;

  // A wait for an mbarrier counts as one trip, so that a deadlock is told before the limit is met.
  if (warp.waiting_lanes & lanes) warp.active = kLaneBit[first_lane(lanes)];
  warp.block.count_trips(warp);
  polls_in_turn_ += std::exchange(warp.has_polled, false);
  const bool goes_on = ++trips_in_turn_ % kTripsInTurn != 0 && polls_in_turn_ < kPollsInTurn &&
                       !((warp.waiting_lanes | warp.pausing_lanes) & lanes);
  return goes_on || pause(path);
}

// The path goes on in the warp's next turn.
bool WarpRunner::pause(const Path& path) {
  if (!(warp.waiting_lanes & path.lanes)) is_busy_ = true;
  warp.waiting_lanes &= ~path.lanes;
  warp.pausing_lanes &= ~path.lanes;
  add_path({path.next, path.frame, path.lanes, State::kYielded});
  return false;
}

bool WarpRunner::branch_by_index(Path& path, Mask lanes) {
  const Instruction& instruction = *path.next;
  const auto& targets = *static_cast<const std::vector<std::uint32_t>*>(instruction.detail);
  announce_use(warp, instruction.in(0), Use::kBranch);
  for (const int lane : EachLane(lanes)) {
    const std::uint32_t index = warp.read<std::uint32_t>(instruction.in(0))[lane];
    if (index >= targets.size()) warp.fail(Failure::Kind::kCrash, "jumps to no case of its switch");
    add_path({path.frame->function.code.data() + targets[index], path.frame, kLaneBit[lane]});
  }
  add_path({path.next + 1, path.frame, path.lanes & ~lanes});
  return false;
}

bool WarpRunner::wait(Path& path, Mask lanes, State state) {
  add_path({path.next + 1, path.frame, path.lanes & ~lanes});
  add_path({path.next, path.frame, lanes, state});
  return false;
}

void WarpRunner::for_each_path(const std::function<void()>& visit) {
  for (const Path& path : paths_) {
    enter(*path.frame);
    warp.instruction = path.next;
    warp.active = path.lanes;
    visit();
  }
}

void WarpRunner::pass_barrier() {
  for (Path& path : paths_) path = {path.next + 1, path.frame, path.lanes};
  is_at_barrier = false;
}

}  // namespace course::sim::ptx
