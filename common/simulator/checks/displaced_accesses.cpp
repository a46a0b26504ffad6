#include "common/simulator/checks/displaced_accesses.hpp"

namespace course::sim {
namespace {

// A volatile or atomic load may look at a flag at any time, so it races with fewer stores than a
// plain read does.
bool is_poll(const AccessRecord& record) {
  return record.action == Action::kRead && record.ordering != Ordering::kWeak;
}

// The entries of a list are sorted by their blocks. Mostly the latest block comes last.
auto end_of_block(std::vector<WarpAccess>& list, std::uint32_t block) {
  if (list.empty() || list.back().record.block <= block) return list.end();
  return std::ranges::upper_bound(list, block, {},
                                  [](const WarpAccess& one) { return one.record.block; });
}

}  // namespace

bool DisplacedAccesses::are_concurrent(const AccessRecord& earlier, const AccessRecord& later,
                                       const Clock& clock) const {
  return scope_ == Scope::kGrid ? is_concurrent<Scope::kGrid>(earlier, later, clock)
                                : is_concurrent<Scope::kBlock>(earlier, later, clock);
}

Hazard DisplacedAccesses::against(const AccessRecord& earlier, const AccessRecord& later,
                                  const Clock& clock) const {
  if (!are_concurrent(earlier, later, clock)) return {};
  return {conflict(earlier, later, clock, scope_), earlier};
}

Hazard DisplacedAccesses::against(Lists& lists, std::size_t offset, int width,
                                  const AccessRecord& later, const Clock& clock) const {
  Hazard hazard;
  if (!lists) return hazard;
  lists->for_each_existing(offset, width, [&](const List& list, std::size_t /*offset*/) {
    for (const WarpAccess& earlier : list) {
      if (is_obsolete(earlier, clock)) continue;
      for (const int lane : EachLane(earlier.lanes)) {
        if (hazard.kind != Hazard::kNone) return;
        hazard = against(earlier.of_lane(lane), later, clock);
      }
    }
  });
  return hazard;
}

// In shared memory, such a record is only a leftover of the slot's previous block.
bool DisplacedAccesses::is_of_other_cluster(const AccessRecord& record, const Clock& clock) const {
  return scope_ == Scope::kGrid && record.block && !clock.in_this_cluster(record);
}

// The block's access after a __syncthreads() stands for all of its accesses before that barrier.
bool DisplacedAccesses::is_obsolete(const WarpAccess& access, const Clock& clock) const {
  return !access.lanes ||
         !(clock.is_recent(access.record) || is_of_other_cluster(access.record, clock));
}

// This function tries to make `kept` stand for the access too, and returns whether it now does.
bool DisplacedAccesses::absorb(const WarpAccess& access, AccessRecord& kept,
                               const Clock& clock) const {
  if (!is_of_other_cluster(access.record, clock) || !is_of_other_cluster(kept, clock)) return false;
  if (is_poll(access.record)) return true;
  const std::uint32_t time = is_poll(kept) ? 0 : clock.last_published(WarpAccess::of(kept)).time;
  if (time == PublishedAccess::kNever) return true;
  const PublishedAccess last = clock.last_published(access);
  if (last.time == PublishedAccess::kNotYet) return false;
  if (last.time > time) kept = access.of_lane(last.lane);
  return true;
}

// A thread's later access stands for its earlier ones, so a list has about one entry for each warp.
void DisplacedAccesses::add(const WarpAccess& access, AccessRecord& kept, List& list,
                            const Clock& clock) {
  const AccessRecord& record = access.record;
  WarpAccess* vacant = nullptr;
  for (auto old = std::make_reverse_iterator(end_of_block(list, record.block));
       old != list.rend() && old->record.block == record.block; ++old) {
    if (old->record.warp() == record.warp() && old->record.time <= record.time) {
      if (old->record.time == record.time && old->record.code == record.code) {
        old->lanes |= access.lanes;
        return;
      }
      old->lanes &= ~access.lanes;
    }
    if (is_obsolete(*old, clock)) vacant = &*old;
  }
  if (vacant) {
    *vacant = access;
    return;
  }
  // To absorb an entry takes a search, so that is tried only when the list is full.
  if (const std::size_t capacity = list.capacity(); list.size() == capacity) {
    std::erase_if(list, [&](const WarpAccess& old) {
      return is_obsolete(old, clock) || absorb(old, kept, clock);
    });
    list.reserve(std::max<std::size_t>(1, 2 * list.size()));
    list_bytes_ += (list.capacity() - capacity) * sizeof(WarpAccess);
  }
  list.insert(end_of_block(list, record.block), access);
}

void DisplacedAccesses::add(const WarpAccess& access, AccessRecord& kept, Lists& lists,
                            std::size_t offset, int width, const Clock& clock) {
  if (!lists) lists.emplace(bytes_);
  lists->for_each(offset, width,
                  [&](List& list, int /*bytes*/) { add(access, kept, list, clock); });
}

void DisplacedAccesses::keep(const AccessRecord& leaving, AccessRecord& kept, Lists& lists,
                             std::size_t offset, int width, const Clock& clock) {
  if (!absorb(WarpAccess::of(leaving), kept, clock))
    add(WarpAccess::of(leaving), kept, lists, offset, width, clock);
}

void DisplacedAccesses::before_read(Shadow<Cell>& cells, std::size_t offset, int width,
                                    const AccessRecord& read, Mask lanes, const Clock& clock) {
  cells.for_each(offset, width, [&](Cell& cell, int bytes) {
    auto& [first, second] = cell.readers;
    const bool is_second_recent = clock.is_recent(second);
    if ((is_second_recent || is_of_other_cluster(second, clock)) &&
        !(is_poll(second) && is_poll(read)))
      keep(second, first, readers_, offset, bytes, clock);
    const bool may_find_no_place =
        is_second_recent || !std::has_single_bit(lanes) ||
        (scope_ == Scope::kGrid && has_readers_of_two_clusters(cell, clock));
    if (may_find_no_place && !is_poll(read))
      add({read, lanes}, first, readers_, offset, bytes, clock);
    offset += bytes;
  });
}

// With this, the last thread to add to a total does not seem to be the only one.
void DisplacedAccesses::before_atomic(const Cell& cell, std::size_t offset, int width,
                                      const AccessRecord& atomic, const Clock& clock,
                                      bool keeps_all) {
  const bool finds_place = replaces_updater(cell, atomic, clock, scope_);
  if (finds_place && !are_concurrent(cell.updater, atomic, clock)) return;
  const AccessRecord& leaving = finds_place ? cell.updater : atomic;
  if (!updaters_) updaters_.emplace(bytes_);
  updaters_->for_each(offset, width, [&](AccessRecord& kept, int bytes) {
    if (!are_concurrent(kept, atomic, clock)) {
      kept = leaving;
    } else if (keeps_all) {
      keep(leaving, kept, more_updaters_, offset, bytes, clock);
    }
    offset += bytes;
  });
}

Hazard DisplacedAccesses::check_against_atomics(std::size_t offset, int width,
                                                const AccessRecord& access, const Clock& clock) {
  if (!updaters_ || is_poll(access)) return {};
  Hazard hazard;
  updaters_->for_each_existing(offset, width, [&](AccessRecord& kept, std::size_t at) {
    // After a barrier of the grid, every thread may read a total to which every block has added.
    if (more_updaters_)
      more_updaters_->for_each_existing(at, 1, [&](List& list, std::size_t /*offset*/) {
        std::erase_if(list, [&](const WarpAccess& old) { return absorb(old, kept, clock); });
      });
    if (hazard.kind == Hazard::kNone) hazard = against(kept, access, clock);
  });
  return hazard.kind == Hazard::kNone ? against(more_updaters_, offset, width, access, clock)
                                      : hazard;
}

Hazard DisplacedAccesses::check_write(std::size_t offset, int width, const AccessRecord& write,
                                      const Clock& clock) {
  const Hazard hazard = against(readers_, offset, width, write, clock);
  if (write.action != Action::kAtomic) forget(offset, width);
  return hazard;
}

void DisplacedAccesses::for_each_reader(
    std::size_t offset, std::size_t bytes,
    const std::function<void(const AccessRecord&, std::size_t)>& visit) {
  if (!readers_) return;
  readers_->for_each_existing(offset, bytes, [&](const List& reads, std::size_t at) {
    for (const WarpAccess& read : reads) {
      for (const int lane : EachLane(read.lanes)) visit(read.of_lane(lane), at);
    }
  });
}

// Whoever comes after a write comes after the accesses before it too. A narrow write leaves the
// rest of its word alone.
void DisplacedAccesses::forget(std::size_t offset, std::size_t bytes) {
  if (bytes < sizeof(std::uint32_t)) return;
  const auto clear = [](List& list, std::size_t /*offset*/) { list.clear(); };
  if (readers_) readers_->for_each_existing(offset, bytes, clear);
  if (more_updaters_) more_updaters_->for_each_existing(offset, bytes, clear);
  if (updaters_)
    updaters_->for_each_existing(offset, bytes,
                                 [](AccessRecord& kept, std::size_t /*offset*/) { kept = {}; });
}

std::optional<Code> DisplacedAccesses::read_by(std::size_t offset, int width,
                                               const AccessRecord& thread) {
  std::optional<Code> code;
  if (!readers_) return code;
  readers_->for_each_existing(offset, width, [&](const List& reads, std::size_t /*offset*/) {
    for (const WarpAccess& read : reads) {
      if (read.record.block == thread.block && read.record.warp() == thread.warp() &&
          has_lane(read.lanes, thread.thread % kLanes))
        code = read.record.code;
    }
  });
  return code;
}

std::size_t DisplacedAccesses::bytes() const {
  return list_bytes_ + (readers_ ? readers_->bytes() : 0) + (updaters_ ? updaters_->bytes() : 0) +
         (more_updaters_ ? more_updaters_->bytes() : 0);
}

}  // namespace course::sim
