// This is the part of the WarpRunner in which lanes wait for one another: at a shuffle, a vote,
// __syncwarp() or an instruction for the tensor cores.

#include <algorithm>

#include "common/simulator/ptx/block.hpp"
#include "common/simulator/ptx/taint_flow.hpp"

namespace course::sim::ptx {

// Each lane names those that it waits for. The warp must be in the instruction's frame.
Mask WarpRunner::awaited_by(const Instruction& instruction, Mask lanes) const {
  if (instruction.flow == Flow::kWholeWarp) return kAllLanes;
  const Values<Mask> masks = warp.read<Mask>(instruction.inputs().back());
  Mask awaited = 0;
  for (int lane = 0; lane < kLanes; ++lane) awaited |= masks[lane] & -Mask{has_lane(lanes, lane)};
  return awaited;
}

// Lanes may meet from different places in the code, so each first leaves its value with the warp.
void WarpRunner::offer() {
  const Instruction& instruction = *warp.instruction;
  if (instruction.flow == Flow::kWholeWarp) return;
  const Operand& value = instruction.in(0);
  const auto leave = [&](const auto values) {
    for (const int lane : EachLane(warp.active)) warp.offered[lane] = values[lane];
  };
  if (value.width == Operand::Width::kPredicate) leave(warp.read<bool>(value));
  if (value.width == Operand::Width::k32) leave(warp.read<std::uint32_t>(value));
  if (value.width == Operand::Width::k64) leave(warp.read<std::uint64_t>(value));

  const Values<Mask> masks = warp.read<Mask>(instruction.inputs().back());
  const Mask not_in_mask = warp.active & lanes_where([&](int l) { return !has_lane(masks[l], l); });
  if (not_in_mask)
    warp.announce({Misuse::Kind::kLaneNotInMask, masks[first_lane(not_in_mask)]}, not_in_mask);
}

// This returns false if the lanes have to run the instruction again in their next turn.
bool WarpRunner::run_warp_sync(Mask met) {
  const Instruction& instruction = *warp.instruction;
  if (instruction.flow == Flow::kWholeWarp && warp.active != kAllLanes)
    warp.fail(Failure::Kind::kWarpApart);
  warp.met = met;
  if (warp.has_taints) pass_taint_on(warp);
  instruction.run(warp, instruction);
  if (warp.block.program.has_mbarriers && warp.block.is_checked() && met == alive_)
    warp.block.tell(&Observer::on_lanes_converged, warp.here(met));
  return !std::exchange(warp.must_retry, false);
}

// This lets one group of waiting lanes go on, if it is complete. It returns whether there was one.
bool WarpRunner::release_warp_sync() {
  for (const Path& leader : paths_) {
    if (leader.state != State::kAtWarpSync) continue;
    enter(*leader.frame);
    const Mask awaited = awaited_by(*leader.next, leader.lanes);
    const auto belongs = [&](const Path& path) {
      return &path == &leader ||
             (path.state == State::kAtWarpSync && path.next->flow == Flow::kWarpSync &&
              path.next->run == leader.next->run && (path.lanes & awaited));
    };
    std::vector<Path> group, others;
    Mask met = 0;
    for (const Path& path : paths_) {
      (belongs(path) ? group : others).push_back(path);
      if (belongs(path)) met |= path.lanes;
    }
    if (awaited & alive_ & ~met) continue;

    paths_ = group;
    for_each_path([&] { offer(); });
    bool is_done = true;
    for_each_path([&] { is_done = run_warp_sync(met); });
    paths_ = others;
    for (const Path& path : group)
      add_path(
          {path.next + is_done, path.frame, path.lanes, is_done ? State::kReady : State::kYielded});
    return true;
  }
  return false;
}

}  // namespace course::sim::ptx
