#include "common/simulator/checks/races.hpp"

#include "common/simulator/memory/address_spaces.hpp"
#include "common/simulator/memory/asynchronous.hpp"

namespace course::sim {
namespace {

// A cell remembers two readers, so of the lanes that all read one word, two are enough.
Mask lanes_to_check(const Access& access) {
  if (access.action != Action::kRead || access.ordering != Ordering::kWeak) return access.lanes;
  if (access.pattern == Access::Pattern::kContiguous) return access.lanes;
  if (access.pattern == Access::Pattern::kBroadcast) {
    const Mask but_first = access.lanes & (access.lanes - 1);
    return access.lanes & ~(but_first & (but_first - 1));
  }
  const Lanes<std::int32_t>& at = access.distances;
  Mask repeats = 0;
  for (int lane = 2; lane < kLanes; ++lane)
    repeats |= kLaneBit[lane] & -Mask{at[lane] == at[lane - 1] && at[lane] == at[lane - 2]};
  return access.lanes & ~(repeats & access.lanes << 1 & access.lanes << 2);
}

// This returns the lanes that need the full check.
Mask record_ordered_reads(const WarpAt& who, const Access& access, Mask lanes,
                          const Shadow<Cell>& cells, std::size_t start, const Clock& clock) {
  if (access.action != Action::kRead || access.ordering != Ordering::kWeak || access.width < 4)
    return lanes;
  const AccessRecord by_warp = clock.stamp(who.thread(0), who.code, Action::kRead);
  const int words = access.width / 4;
  Mask others = 0;
  for (const int lane : EachLane(lanes)) {
    AccessRecord read = by_warp;
    read.thread = by_warp.thread + lane;
    Cell* const first = cells.whole_words(start + access.offset(lane));
    bool is_ordered = first != nullptr;
    for (int word = 0; word < words && is_ordered; ++word)
      is_ordered = record_ordered_read(first[word], read, clock);
    if (!is_ordered) others |= kLaneBit[lane];
  }
  return others;
}

}  // namespace

RaceCheck::BlockState::BlockState(LaunchClock& launch)
    : clock(launch), shared(2 * shared_address::kMostBytes, Scope::kBlock) {}

RaceCheck::RaceCheck(const Phrases& phrases, const Synchronisation& synchronisation)
    : phrases_(phrases),
      keeps_all_(synchronisation.orders_some_threads),
      find_whether_observes_atomics_(synchronisation.may_observe_atomics),
      launch_clock_{(threads_in(phrases.shape) + kLanes - 1) / kLanes * kLanes,
                    synchronisation.has_relaxed_barriers} {}

void RaceCheck::on_block_start(const BlockId& block) {
  while (blocks_.size() <= block.slot) blocks_.emplace_back(launch_clock_);
  const LaunchShape& shape = phrases_.shape;
  std::vector<std::uint64_t> cluster(blocks_in_cluster(shape));
  for (unsigned rank = 0; rank < cluster.size(); ++rank)
    cluster[rank] = block_of_rank(shape, cluster_of(shape, block.number), rank);
  clock_of(block).start_block(cluster, block.rank);
  blocks_[block.slot].barriers.clear();
  blocks_[block.slot].logs.clear();
  blocks_[block.slot].mbarriers.clear();
  blocks_[block.slot].relaxed_at = 0;
}

RaceCheck::GlobalArray& RaceCheck::array_of(const Region& region) {
  return arrays_.try_emplace(&region, region).first->second;
}

AccessHistory& RaceCheck::history_of(const Region& region, unsigned slot) {
  return region.kind == MemoryKind::kShared ? blocks_[slot].shared : array_of(region).history;
}

const std::shared_ptr<WaitLog>& RaceCheck::log_of(unsigned slot, unsigned warp, Queue queue) {
  std::shared_ptr<WaitLog>& log = blocks_[slot].logs[{warp, queue}];
  if (!log) log = std::make_shared<WaitLog>();
  return log;
}

void RaceCheck::on_access(const WarpAt& who, const Access& access) {
  if (access.region->kind == MemoryKind::kShared) {
    check<Scope::kBlock>(who, access, blocks_[who.block.slot_of(access.owner)].shared,
                         shared_address::offset(access.region->start), nullptr);
  } else {
    if (keeps_all_ && access.action != Action::kRead) clock_of(who.block).signal();
    GlobalArray& array = array_of(*access.region);
    check<Scope::kGrid>(who, access, array.history, 0, &array);
  }
}

void RaceCheck::keep_displaced_readers(const WarpAt& who, const Access& access,
                                       AccessHistory& history, std::size_t start) {
  const Clock& clock = clock_of(who.block);
  for (Mask left = access.lanes; left;) {
    const int first = first_lane(left);
    const Mask lanes = access.pattern == Access::Pattern::kContiguous
                           ? kLaneBit[first]
                           : left & lanes_where([&](int lane) {
                               return access.distances[lane] == access.distances[first];
                             });
    history.displaced.before_read(
        history.cells, start + access.offset(first), access.width,
        clock.stamp(who.thread(first), who.code, Action::kRead, access.ordering), lanes, clock);
    left &= ~lanes;
  }
}

template <Scope kScope>
void RaceCheck::check(const WarpAt& who, const Access& access, AccessHistory& history,
                      std::size_t start, GlobalArray* array) {
  Clock& clock = clock_of(who.block);
  const Action action = access.action;
  Shadow<Cell>& cells = history.cells;
  DisplacedAccesses& displaced = history.displaced;
  if (keeps_all_ && action == Action::kRead &&
      (kScope == Scope::kGrid || access.ordering == Ordering::kWeak))
    keep_displaced_readers(who, access, history, start);
  Mask lanes = lanes_to_check(access);
  if (kScope == Scope::kBlock)
    lanes = record_ordered_reads(who, access, lanes, cells, start, clock);
  for (const int lane : EachLane(lanes)) {
    const AccessRecord record = clock.stamp(who.thread(lane), who.code, action, access.ordering);
    std::size_t offset = access.offset(lane);
    Hazard worst;
    bool has_updater = false;
    cells.for_each(start + offset, access.width, [&](Cell& cell, std::size_t bytes) {
      if constexpr (kScope == Scope::kGrid) {
        const AccessRecord& latest = action == Action::kRead     ? cell.readers[0]
                                     : action == Action::kAtomic ? cell.updater
                                                                 : cell.writer;
        if (!latest.block)
          array->used.at(static_cast<std::size_t>(action))
              .add({array->region.start + offset, bytes});
        if (action != Action::kRead && !cell.writer.block && !cell.updater.block)
          array->bytes_written += bytes;
      }
      has_updater |= cell.updater.block != 0;
      if (action == Action::kAtomic) {
        excuse_read_before_atomic(cell, access, record);
        displaced.before_atomic(cell, start + offset, static_cast<int>(bytes), record, clock,
                                keeps_all_);
      }
      offset += bytes;
      if (const Hazard hazard = check_and_record<kScope>(cell, record, clock);
          hazard.kind > worst.kind)
        worst = hazard;
    });
    const bool may_meet_displaced =
        (has_updater && action != Action::kAtomic && worst.kind == Hazard::kNone) ||
        (action != Action::kRead && displaced.has_readers());
    if (may_meet_displaced) [[unlikely]] {
      const Hazard hazard =
          check_displaced(displaced, start + access.offset(lane), access, record, clock);
      if (hazard.kind > worst.kind) worst = hazard;
    }
    if (worst.kind != Hazard::kNone) report(who.block.slot, access, record, worst);
  }
}

Hazard RaceCheck::check_displaced(DisplacedAccesses& displaced, std::size_t offset,
                                  const Access& access, const AccessRecord& record,
                                  const Clock& clock) {
  if (access.action == Action::kRead)
    return displaced.check_against_atomics(offset, access.width, record, clock);
  if (access.action == Action::kAtomic && access.update != Update::kCombines) {
    if (const std::optional<Code> read = displaced.read_by(offset, access.width, record))
      excused_.insert(*read);
  }
  Hazard by_atomic;
  if (access.action == Action::kWrite) {
    by_atomic = displaced.check_against_atomics(offset, access.width, record, clock);
    // The thread that draws the last ticket may reset the counter.
    if (by_atomic.kind != Hazard::kNone && may_observe_atomics()) by_atomic = {};
  }
  const Hazard by_reader = displaced.check_write(offset, access.width, record, clock);
  return by_reader.kind != Hazard::kNone ? by_reader : by_atomic;
}

bool RaceCheck::may_observe_atomics() {
  if (!may_observe_atomics_) may_observe_atomics_ = find_whether_observes_atomics_();
  return *may_observe_atomics_;
}

// From here on the copy is an ordinary write, which other threads need a barrier to see.
void RaceCheck::on_copy_arrived(const WarpAt& who, const Access& copy) {
  BlockState& block = blocks_[who.block.slot];
  const std::size_t start = shared_address::offset(copy.region->start);
  for (const int lane : EachLane(copy.lanes)) {
    block.shared.cells.for_each(
        start + copy.offset(lane), copy.width, [&](Cell& cell, std::size_t) {
          cell.writer = block.clock.stamp(who.thread(lane), who.code, Action::kWrite);
        });
  }
}

void RaceCheck::on_block_barrier(std::span<const WarpAt> waiting) {
  clock_of(waiting.front().block).pass_block_barrier();
}

void RaceCheck::on_warp_barrier(const WarpAt& who) {
  clock_of(who.block).pass_warp_barrier(who.warp, who.lanes);
}

void RaceCheck::on_fence(const WarpAt& who, bool is_device_wide) {
  may_have_flags_ = true;
  clock_of(who.block).fence(who.warp, who.lanes, is_device_wide);
}

void RaceCheck::on_arrive(const WarpAt& who, const BarrierId& barrier, MemoryOrder order) {
  if (order == MemoryOrder::kRelaxed) blocks_[who.block.slot].relaxed_at = who.code;
  clock_of(who.block).arrive(who.warp, who.lanes, clock_of(barrier), order);
}

void RaceCheck::on_phase_complete(const BarrierId& barrier) { clock_of(barrier).complete_phase(); }

void RaceCheck::on_pass(const WarpAt& who, const BarrierId& barrier, MemoryOrder order) {
  if (order == MemoryOrder::kRelaxed) blocks_[who.block.slot].relaxed_at = who.code;
  clock_of(who.block).pass(who.warp, who.lanes, clock_of(barrier), order);
}

void RaceCheck::on_mbarrier_init(const BarrierId& barrier, const MbarrierState& /*state*/) {
  blocks_[barrier.slot].mbarriers.insert(barrier.number);
}

// This fence releases the initialisation of mbarriers, and nothing else.
void RaceCheck::on_mbarrier_init_fence(const WarpAt& who) {
  BlockState& block = blocks_[who.block.slot];
  const Publication fence = block.clock.publish(who.warp, who.lanes);
  for (const std::uint32_t offset : block.mbarriers) {
    block.shared.cells.for_each(offset, sizeof(std::uint64_t), [&](Cell& cell, int /*bytes*/) {
      if (block.clock.in_this_block(cell.writer) && fence.covers(cell.writer))
        cell.writer.needs_no_release = true;
    });
  }
}

void RaceCheck::on_lanes_converged(const WarpAt& who) {
  clock_of(who.block).lanes_converge(who.warp);
}

// In global memory, it counts as a plain access by its thread. AsyncCheck knows how long it lasts.
void RaceCheck::on_async_start(const WarpAt& who, const AsyncOperation& operation) {
  for (const AsyncRange& range : operation.ranges) {
    if (range.is_shared()) continue;
    Access access{};
    access.action = range.action;
    access.region = range.region;
    access.lanes = who.lanes;
    const std::size_t end = range.offset + range.bytes;
    for (access.first_offset = range.offset; access.first_offset < end;
         access.first_offset += access.width) {
      constexpr int kChunk = 16;
      access.width =
          access.first_offset % kChunk == 0 && access.first_offset + kChunk <= end ? kChunk : 1;
      on_access(who, access);
    }
  }
}

AccessRecord RaceCheck::stamp_event(const WarpAt& who) {
  clock_of(who.block).tick();
  AccessRecord event = clock_of(who.block).stamp(who.first_thread(), who.code, Action::kRead);
  event.needs_no_release = true;
  return event;
}

void RaceCheck::on_commit(const WarpAt& who, Queue queue) {
  log_of(who.block.slot, who.warp, queue)->commit(stamp_event(who), who.lanes);
}

void RaceCheck::on_group_wait(const WarpAt& who, const GroupWait& wait) {
  log_of(who.block.slot, who.warp, wait.queue)->wait(stamp_event(who), who.lanes, wait);
}

// A loop around atomicCAS starts with a plain read, and a test may spare a thread its atomicMax.
void RaceCheck::excuse_read_before_atomic(const Cell& cell, const Access& access,
                                          const AccessRecord& record) {
  may_have_flags_ = true;
  if (access.update == Update::kCombines) return;
  for (const AccessRecord& read : cell.readers) {
    if (read.block == record.block && read.thread == record.thread) excused_.insert(read.code);
  }
}

std::size_t RaceCheck::shadow_bytes() const {
  std::size_t bytes = 0;
  for (const BlockState& block : blocks_) bytes += block.shared.bytes();
  for (const auto& [region, array] : arrays_) bytes += array.history.bytes();
  return bytes;
}

std::vector<Footprint> RaceCheck::footprints() {
  std::vector<Footprint> all;
  for (auto& [region, array] : arrays_) {
    for (Footprint& footprint : array.used) {
      footprint.tidy();
      if (!footprint.ranges.empty()) all.push_back(std::move(footprint));
    }
  }
  std::ranges::sort(
      all, {}, [](const Footprint& one) { return std::pair(one.ranges[0].start, one.action); });
  return all;
}

std::uint64_t RaceCheck::outputs() const {
  std::uint64_t elements = 0;
  for (const auto& [region, array] : arrays_) {
    const std::size_t element_bytes = phrases_.arrays.layout_of(*region).element_bytes;
    if (array.bytes_written > 0 && element_bytes == 0) return 0;
    if (array.bytes_written > 0) elements += array.bytes_written / element_bytes;
  }
  return elements;
}

}  // namespace course::sim
