#include "common/simulator/checks/dependent_launch.hpp"

#include <fmt/format.h>

#include "common/simulator/memory/asynchronous.hpp"

namespace course::sim {

void DependentLaunchCheck::on_block_start(const BlockId& block) {
  blocks_.resize(std::max<std::size_t>(blocks_.size(), block.slot + 1));
  blocks_[block.slot] = {};
}

// Dependents start only when every block has let them, so one block that waits first is enough.
void DependentLaunchCheck::on_grid_dependency_wait(const WarpAt& who) {
  BlockState& block = blocks_[who.block.slot];
  if (!block.has_launched_dependents) dependents_start_.is_before_own_wait = false;
  Mask& lanes = block.lanes_after_wait.at(who.warp);
  if (who.lanes & ~lanes) block.waits.pass(races_.stamp_event(who), who.lanes, 0);
  lanes |= who.lanes;
}

void DependentLaunchCheck::on_launch_dependents(const WarpAt& who) {
  blocks_[who.block.slot].has_launched_dependents = true;
}

void DependentLaunchCheck::on_access(const WarpAt& who, const Access& access) {
  if (access.region->kind == MemoryKind::kShared) return;
  const BlockState& block = blocks_[who.block.slot];
  if (block.has_launched_dependents && access.action == Action::kRead)
    dependents_start_.arrays_read_later.insert(access.region);
  if (earlier_kernels_.empty()) return;
  for (const int lane : EachLane(access.lanes & ~block.lanes_after_wait.at(who.warp)))
    check(who, lane, access.part_of(lane), access.action, access.ordering);
}

void DependentLaunchCheck::on_async_start(const WarpAt& who, const AsyncOperation& operation) {
  for (const AsyncRange& range : operation.ranges) {
    if (range.is_shared()) continue;
    if (blocks_[who.block.slot].has_launched_dependents && range.action == Action::kRead)
      dependents_start_.arrays_read_later.insert(range.region);
    if (!earlier_kernels_.empty())
      check(who, first_lane(who.lanes), range, range.action, Ordering::kWeak);
  }
}

// One thread may wait for its whole cluster, if a barrier follows.
bool DependentLaunchCheck::is_after_wait(const WarpAt& who, int lane) {
  Mask& lanes = blocks_[who.block.slot].lanes_after_wait.at(who.warp);
  const Clock& clock = races_.clock_of(who.block);
  const auto is_seen = [&](const WaitLog::Entry& wait) {
    return clock.is_after_any(who.thread(lane), wait.who, wait.lanes);
  };
  for (int rank = 0; rank < int(blocks_in_cluster(phrases_.shape)) && !has_lane(lanes, lane);
       ++rank) {
    if (std::ranges::any_of(blocks_[who.block.slot_of(rank)].waits.waits(), is_seen))
      lanes |= kLaneBit[lane];
  }
  return has_lane(lanes, lane);
}

void DependentLaunchCheck::check(const WarpAt& who, int lane, const RegionPart& part, Action action,
                                 Ordering ordering) {
  if (is_after_wait(who, lane)) return;
  for (const UnfinishedKernel& kernel : earlier_kernels_) {
    for (const Footprint& footprint : kernel.footprints) {
      if (!footprint.overlaps({part.region->start + part.offset, part.bytes})) continue;
      // A thread that polls a flag of the other kernel is waiting for it in a way of its own.
      if (footprint.action == Action::kAtomic && action == Action::kRead &&
          ordering != Ordering::kWeak)
        return on_grid_dependency_wait({who.block, who.warp, kLaneBit[lane], who.code});
      if (footprint.action == action && action != Action::kWrite) continue;
      // One wait would serve all the lines, so the first stands for them.
      if (!first_code_) first_code_ = who.code;
      return flag({Fault::kMissingWait, kernel.launched_at, first_code_, 1}, [&] {
        const Target what =
            phrases_.target(*part.region, static_cast<std::ptrdiff_t>(part.offset), 1);
        return explain(who, thread_at(who, lane, action), what, kernel, footprint.action);
      });
    }
  }
}

Finding DependentLaunchCheck::explain(const WarpAt& who, const ThreadAt& thread, const Target& what,
                                      const UnfinishedKernel& kernel, Action kernels_action) const {
  Finding finding{
      Fault::kMissingWait,
      "missing griddepcontrol.wait before " + what.array() + " is used",
      {phrases_.access(thread, what),
       note_at(kernel.launched_at, fmt::format("kernel `{}` {} it, and may not have finished",
                                               kernel.name, verb(kernels_action)))},
      "with cudaLaunchAttributeProgrammaticStreamSerialization, or a graph's programmatic edge, a "
      "kernel may start before the one before it has finished. Call "
      "cudaGridDependencySynchronize(), which is griddepcontrol.wait, before the first use of that "
      "kernel's data."};
  if (const auto waits = blocks_[who.block.slot].waits.waits(); !waits.empty())
    finding.notes.push_back(phrases_.in_same_block(
        waits.front().who.thread_at(), "waits here, but no barrier puts the access after that"));
  return phrases_.about(what, finding);
}

}  // namespace course::sim
