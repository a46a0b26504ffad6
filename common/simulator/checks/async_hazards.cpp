#include "common/simulator/checks/async_hazards.hpp"

#include "common/simulator/checks/async_wording.hpp"

namespace course::sim {
namespace {

// This gives where the region's first byte is in its shadow memory.
std::size_t shadow_start_of(const Region& region) {
  return region.kind == MemoryKind::kShared ? shared_address::offset(region.start) : 0;
}

}  // namespace

void AsyncCheck::on_block_start(const BlockId& block) {
  blocks_.resize(std::max<std::size_t>(blocks_.size(), block.slot + 1));
  BlockState& state = blocks_[block.slot];
  state.copies.clear();
  state.fences.clear();
  state.latest_waits = {};
  state.returned_at = 0;
}

// Shared memory lasts until the last thread ends, so it is enough that any thread has seen the
// wait.
void AsyncCheck::on_block_end(const BlockId& block) {
  races_.clock_of(block).pass_block_barrier();
  const BlockState& state = blocks_[block.slot];
  for (const AsyncUse* copy : state.copies) {
    if (has_seen_wait(*copy, *copy->log, block, 0) || reported_.contains(copy->start.code))
      continue;
    flag({Fault::kMissingWait, copy->start.code}, [&] {
      const Target what = target(*copy->first_range.region, copy->first_range.offset);
      return explain_exit_during_copy(phrases_, *copy, what, block.number, state.returned_at);
    });
  }
}

void AsyncCheck::on_mbarrier_init(const BarrierId& barrier, const MbarrierState& state) {
  mbarriers_[barrier] = std::make_shared<MbarrierHistory>(MbarrierHistory{state});
}

void AsyncCheck::on_phase_complete(const BarrierId& barrier) {
  if (barrier.kind == BarrierId::Kind::kMbarrier) ++mbarriers_.at(barrier)->completed_phases;
}

void AsyncCheck::on_pass(const WarpAt& who, const BarrierId& barrier, MemoryOrder /*order*/) {
  if (barrier.kind != BarrierId::Kind::kMbarrier) return;
  const std::shared_ptr<MbarrierHistory>& history = mbarriers_.at(barrier);
  history->passes.pass(races_.stamp_event(who), who.lanes, history->completed_phases);
  blocks_[who.block.slot].latest_waits.at(who.warp) = {who.code, history};
}

void AsyncCheck::on_proxy_fence(const WarpAt& who, bool for_shared, bool for_global) {
  const Publication publication = races_.clock_of(who.block).publish(who.warp, who.lanes);
  const AccessRecord fence = races_.stamp_event(who);
  blocks_[who.block.slot].fences.push_back({fence, publication, for_shared, for_global});
  latest_fences_[fence.block] = fence.time;
}

Shadow<AsyncCheck::AsyncCell>& AsyncCheck::async_cells_of(const Region& region, unsigned slot) {
  if (region.kind == MemoryKind::kShared) return blocks_[slot].shared;
  return arrays_.try_emplace(&region, region.bytes / kBytesInUnit).first->second;
}

void AsyncCheck::on_access(const WarpAt& who, const Access& access) {
  // NVIDIA's own kernels put no proxy fence between cp.async and wgmma.
  if (access.action == Action::kCopy) copy_codes_.insert(who.code);
  const Region& region = *access.region;
  Shadow<AsyncCell>& cells = async_cells_of(region, who.block.slot_of(access.owner));
  if (cells.bytes() == 0) return;
  const Clock& clock = races_.clock_of(who.block);
  const std::size_t units = (access.width + kBytesInUnit - 1) / kBytesInUnit;
  for (const int lane : EachLane(access.lanes)) {
    const CurrentAccess current{who.block, clock.stamp(who.thread(lane), who.code, access.action),
                                region};
    cells.for_each_existing((shadow_start_of(region) + access.offset(lane)) / kBytesInUnit, units,
                            [&](const AsyncCell& cell, std::size_t) {
                              check_cell(cell, current, access.offset(lane));
                            });
  }
}

void AsyncCheck::on_async_start(const WarpAt& who, const AsyncOperation& operation) {
  copy_codes_.insert(who.code);
  AsyncUse* use = nullptr;
  for (const AsyncRange& range : operation.ranges) {
    if (!use || use->start.action != range.action) {
      use = &add_use(who, operation, range);
      harmless_until_.assign(threads_in(phrases_.shape), 0);
    }
    const CurrentAccess current{who.block, use->start, *range.region, use};
    check_plain_accesses(current, range);
    remember(*use, current, range);
  }
}

AsyncUse& AsyncCheck::add_use(const WarpAt& who, const AsyncOperation& operation,
                              const AsyncRange& range) {
  const AccessRecord start =
      races_.clock_of(who.block).stamp(who.first_thread(), who.code, range.action);
  AsyncUse& use = uses_.emplace_back(AsyncUse{start, operation.kind, who.block.slot, range});
  use.previous_wait = blocks_[who.block.slot].latest_waits.at(who.warp);
  if (operation.mbarrier) {
    const std::shared_ptr<MbarrierHistory>& history = mbarriers_.at(*operation.mbarrier);
    use.mbarrier = history;
    use.log = {history, &history->passes};
    use.group = history->completed_phases + 1;
    history->phases_with_copies.insert(use.group);
  } else {
    use.log = races_.log_of(who.block.slot, who.warp,
                            use.is_wgmma() ? Queue::kWgmmas : Queue::kBulkCopies);
    use.group = use.log->group_of(start);
  }
  if (range.is_shared() && !use.is_wgmma())
    blocks_[who.block.slot_of(range.owner)].copies.push_back(&use);
  return use;
}

// This checks the range against earlier operations, and then notes this one in its cells.
void AsyncCheck::remember(AsyncUse& use, const CurrentAccess& current, const AsyncRange& range) {
  constexpr std::size_t kUnitsInCell = 4;
  Shadow<AsyncCell>& cells = async_cells_of(*range.region, current.block.slot_of(range.owner));
  const std::size_t start = shadow_start_of(*range.region);
  std::size_t unit = (start + range.offset + kBytesInUnit - 1) / kBytesInUnit;
  const std::size_t end = (start + range.offset + range.bytes) / kBytesInUnit;
  while (unit < end) {
    const int width = unit % kUnitsInCell == 0 && unit + kUnitsInCell <= end ? kUnitsInCell : 1;
    cells.for_each(unit, width, [&](AsyncCell& cell, int) {
      check_cell(cell, current, unit * kBytesInUnit - start);
      if (use.reads()) {
        cell.readers.at(use.start.warp() % cell.readers.size()) = &use;
      } else {
        cell = {&use, {}};
      }
    });
    unit += width;
  }
}

// This tells whether the thread has waited for that group, or comes after one that has.
bool AsyncCheck::has_seen_wait(const AsyncUse& use, const WaitLog& log, const BlockId& block,
                               unsigned thread) {
  const Clock& clock = races_.clock_of(block);
  const Mask waiters =
      use.mbarrier || use.is_wgmma() ? kAllLanes : kLaneBit[use.start.thread % kLanes];
  const auto is_enough = [&](const WaitLog::Entry& wait) {
    return wait.groups >= use.group && (wait.lanes & waiters) &&
           (use.reads() || !wait.is_for_sources);
  };
  const auto is_by_own_warp = [&](const WaitLog::Entry& wait) {
    return clock.in_this_block(wait.who) && wait.who.warp() == thread / kLanes && is_enough(wait);
  };
  const auto is_seen = [&](const WaitLog::Entry& wait) {
    return is_enough(wait) && clock.is_after_any(thread, wait.who, wait.lanes & waiters);
  };
  const std::span<const WaitLog::Entry> waits = log.waits_since(use.start.time);
  const auto likeliest = use.mbarrier ? std::ranges::find_if(waits, is_by_own_warp)
                                      : std::ranges::find_if(waits, is_enough);
  if (likeliest != waits.end() && is_seen(*likeliest)) return true;
  return use.mbarrier && std::ranges::any_of(waits, is_seen);
}

bool AsyncCheck::is_over(AsyncUse& use, const CurrentAccess& current) {
  const unsigned thread = current.record.thread;
  if (!races_.clock_of(current.block).in_this_cluster(use.start))
    return has_seen_wait(use, *use.log, current.block, thread);

  const std::size_t warp =
      current.record.warp() * blocks_in_cluster(phrases_.shape) + current.block.rank;
  if (warp >= use.later_lanes.size()) use.later_lanes.resize(warp + 1);
  Mask& later = use.later_lanes[warp];
  if (!(later & kLaneBit[thread % kLanes]) && has_seen_wait(use, *use.log, current.block, thread))
    later |= kLaneBit[thread % kLanes];
  if (later & kLaneBit[thread % kLanes]) return true;
  const bool is_refill = current.use || current.record.action == Action::kCopy;
  if (!use.is_wgmma() || !is_refill) return false;

  // CUTLASS lets one thread release a stage to the next copy for its whole warpgroup.
  constexpr unsigned kWarpsInGroup = 4;
  const unsigned first = use.start.warp() / kWarpsInGroup * kWarpsInGroup;
  for (unsigned other = first; other < first + kWarpsInGroup; ++other) {
    if (!has_seen_wait(use, *races_.log_of(use.slot, other, Queue::kWgmmas), current.block, thread))
      continue;
    later |= kLaneBit[thread % kLanes];
    return true;
  }
  return false;
}

void AsyncCheck::check_cell(const AsyncCell& cell, const CurrentAccess& current,
                            std::size_t offset) {
  if (cell.writer) check_against(*cell.writer, current, offset);
  if (current.record.action == Action::kRead) return;
  for (AsyncUse* reader : cell.readers) {
    if (reader) check_against(*reader, current, offset);
  }
}

void AsyncCheck::check_against(AsyncUse& earlier, const CurrentAccess& current,
                               std::size_t offset) {
  const Clock& clock = races_.clock_of(current.block);
  const AccessRecord& record = current.record;
  // Shared memory starts afresh with each block. In global memory, the RaceCheck knows the start.
  const bool matters = current.region.kind == MemoryKind::kShared
                           ? clock.in_this_cluster(earlier.start)
                           : clock.is_after(record.thread, earlier.start);
  const bool are_both_atomic =
      record.action == Action::kAtomic && earlier.start.action == Action::kAtomic;
  if (!matters || are_both_atomic || &earlier == current.use || is_over(earlier, current)) return;
  // A copy that overtakes the readers often overtakes the copy before it too.
  if (current.use && !current.use->reads() && !earlier.reads() && reported_.contains(record.code))
    return;
  report(Fault::kMissingWait, record.code, earlier.start.code, [&] {
    return explain_conflict(phrases_, {earlier.start, &earlier}, {record, current.use},
                            target(current.region, offset));
  });
}

// Any thread's fence will do, if it lies between the two. Across blocks, only the times are known.
bool AsyncCheck::has_passed_proxy_fence(const AccessRecord& store, const CurrentAccess& reader) {
  const Clock& clock = races_.clock_of(reader.block);
  if (!clock.in_this_block(store))
    return std::max(latest_fences_[store.block], latest_fences_[reader.record.block]) > store.time;
  const std::vector<ProxyFence>& fences = blocks_[reader.block.slot].fences;
  const auto first = std::ranges::upper_bound(fences, store.time, {},
                                              [](const ProxyFence& one) { return one.who.time; });
  return std::any_of(first, fences.end(), [&](const ProxyFence& fence) {
    return (reader.region.kind == MemoryKind::kShared ? fence.for_shared : fence.for_global) &&
           (fence.publication.covers(store) || clock.has_acquired(fence.who.thread, store)) &&
           clock.is_after_any(reader.record.thread, fence.who, fence.publication.lanes);
  });
}

void AsyncCheck::check_plain_accesses(const CurrentAccess& current, const AsyncRange& range) {
  const bool reads = range.action == Action::kRead;
  if (!reads && !range.is_shared()) return;
  const std::size_t start = shadow_start_of(*range.region);
  AccessHistory& history = races_.history_of(*range.region, current.block.slot_of(range.owner));
  history.cells.for_each_existing(
      start + range.offset, range.bytes, [&](Cell& cell, std::size_t offset) {
        check_against(cell.writer, current, offset - start);
        if (range.action != Action::kAtomic) check_against(cell.updater, current, offset - start);
        if (reads) return;
        for (const AccessRecord& reader : cell.readers)
          check_against(reader, current, offset - start);
        cell = {};  // Whoever comes after this operation comes after those too.
      });
  if (reads) return;
  history.displaced.for_each_reader(start + range.offset, range.bytes,
                                    [&](const AccessRecord& reader, std::size_t offset) {
                                      check_against(reader, current, offset - start);
                                    });
  history.displaced.forget(start + range.offset, range.bytes);
}

void AsyncCheck::check_against(const AccessRecord& earlier, const CurrentAccess& current,
                               std::size_t offset) {
  const Clock& clock = races_.clock_of(current.block);
  const AccessRecord& record = current.record;
  const bool is_shared = current.region.kind == MemoryKind::kShared;
  if (!earlier.block || (is_shared && !clock.in_this_cluster(earlier))) return;
  const auto what = [&] { return target(current.region, offset); };
  if (earlier.action == Action::kCopy)
    return races_.report_copy_in_flight(current.block.slot_of(earlier.rank), earlier,
                                        record.thread_at(), what);
  if (clock.in_this_block(earlier) && earlier.time <= harmless_until_[earlier.thread]) return;

  if (!clock.is_after(record.thread, earlier)) {
    if (!is_shared) return;  // The RaceCheck has reported it.
    return report(Fault::kMissingWait, record.code, earlier.code, [&] {
      Finding finding =
          explain_conflict(phrases_, {earlier, nullptr}, {record, current.use}, what());
      races_.explain_relaxed_barrier(current.block.slot, earlier, record.thread, finding);
      return finding;
    });
  }
  if (record.action == Action::kRead) {
    if (copy_codes_.contains(earlier.code)) return;
    if (!has_passed_proxy_fence(earlier, current)) {
      // One fence would serve all the lines that store to the tile.
      return report(Fault::kSharedRace, record.code, record.code, [&] {
        return explain_missing_proxy_fence(phrases_, earlier, *current.use, what());
      });
    }
  }
  if (clock.in_this_block(earlier)) harmless_until_[earlier.thread] = earlier.time;
}

Target AsyncCheck::target(const Region& region, std::size_t offset) const {
  return phrases_.target(region, static_cast<std::ptrdiff_t>(offset), 1);
}

// One mistake shows in every cell, and from both ends.
void AsyncCheck::report(Fault fault, Code here, Code there,
                        const std::function<Finding()>& explain) {
  races_.note_race(here);
  races_.note_race(there);
  reported_.insert({here, there});
  if (reported_pairs_.emplace(fault, std::min(here, there), std::max(here, there)).second)
    flag({fault, here, there}, explain);
}

}  // namespace course::sim
