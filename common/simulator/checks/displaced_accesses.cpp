#include "common/simulator/checks/displaced_accesses.hpp"

namespace course::sim {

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

// A thread's later read stands for its earlier ones, so a list has about one entry for each warp.
void DisplacedAccesses::add(WarpReads& reads, WarpRead read, const Clock& clock) {
  const AccessRecord& record = read.record;
  for (WarpRead& old : reads) {
    if (old.record.block != record.block || old.record.warp() != record.warp()) continue;
    if (old.record.time == record.time && old.record.code == record.code) read.lanes |= old.lanes;
    if (old.record.time <= record.time) old.lanes &= ~read.lanes;
  }
  std::erase_if(reads,
                [&](const WarpRead& old) { return !old.lanes || !clock.is_recent(old.record); });
  const std::size_t capacity = reads.capacity();
  reads.push_back(read);
  list_bytes_ += (reads.capacity() - capacity) * sizeof(WarpRead);
}

void DisplacedAccesses::before_read(Shadow<Cell>& cells, std::size_t offset, int width,
                                    const AccessRecord& read, Mask lanes, const Clock& clock) {
  cells.for_each(offset, width, [&](Cell& cell, int bytes) {
    AccessRecord &first = cell.readers[0], &second = cell.readers[1];
    const bool displaces_second = clock.is_recent(second);
    if (displaces_second || !std::has_single_bit(lanes)) {
      if (!readers_) readers_.emplace(bytes_);
      readers_->for_each(offset, bytes, [&](WarpReads& reads, int /*bytes*/) {
        if (displaces_second) add(reads, {second, kLaneBit[second.thread % kLanes]}, clock);
        add(reads, {read, lanes}, clock);
      });
    }
    // Only a fence can order another cluster's read. So one without a fence stands for all.
    if (scope_ == Scope::kGrid && second.block && !clock.in_this_cluster(second) &&
        !clock.in_this_cluster(first) && clock.is_published(first) && !clock.is_published(second))
      first = second;
    offset += bytes;
  });
}

// With this, the last thread to add to a total does not seem to be the only one.
void DisplacedAccesses::before_atomic(const Cell& cell, std::size_t offset, int width,
                                      const AccessRecord& atomic, const Clock& clock) {
  if (!are_concurrent(cell.updater, atomic, clock)) return;
  if (!updaters_) updaters_.emplace(bytes_);
  updaters_->for_each(offset, width, [&](AccessRecord& kept, int /*bytes*/) {
    if (!are_concurrent(kept, atomic, clock)) kept = cell.updater;
  });
}

// A store is not checked in this way, since the thread that draws the last ticket may reset the
// counter.
Hazard DisplacedAccesses::check_read(std::size_t offset, int width, const AccessRecord& read,
                                     const Clock& clock) {
  Hazard hazard;
  if (!updaters_) return hazard;
  updaters_->for_each_existing(offset, width,
                               [&](const AccessRecord& atomic, std::size_t /*offset*/) {
                                 if (hazard.kind == Hazard::kNone)
                                   hazard = against(atomic, read, clock);
                               });
  return hazard;
}

Hazard DisplacedAccesses::check_write(std::size_t offset, int width, const AccessRecord& write,
                                      const Clock& clock) {
  Hazard hazard;
  if (!readers_) return hazard;
  readers_->for_each_existing(offset, width, [&](const WarpReads& reads, std::size_t /*offset*/) {
    for (WarpRead read : reads) {
      if (clock.in_this_block(read.record) && !clock.is_recent(read.record)) continue;
      for (const int lane : EachLane(read.lanes)) {
        if (hazard.kind != Hazard::kNone) return;
        read.record.thread = read.record.warp() * kLanes + lane;
        hazard = against(read.record, write, clock);
      }
    }
  });
  if (write.action != Action::kAtomic) forget_readers(offset, width);
  return hazard;
}

void DisplacedAccesses::for_each_reader(
    std::size_t offset, std::size_t bytes,
    const std::function<void(const AccessRecord&, std::size_t)>& visit) {
  if (!readers_) return;
  readers_->for_each_existing(offset, bytes, [&](const WarpReads& reads, std::size_t at) {
    for (WarpRead read : reads) {
      for (const int lane : EachLane(read.lanes)) {
        read.record.thread = read.record.warp() * kLanes + lane;
        visit(read.record, at);
      }
    }
  });
}

// Whoever comes after a write comes after the reads before it too. A narrow write leaves the rest
// of its word alone.
void DisplacedAccesses::forget_readers(std::size_t offset, std::size_t bytes) {
  if (readers_ && bytes >= sizeof(std::uint32_t))
    readers_->for_each_existing(offset, bytes,
                                [](WarpReads& reads, std::size_t /*offset*/) { reads.clear(); });
}

std::optional<Code> DisplacedAccesses::read_by(std::size_t offset, int width,
                                               const AccessRecord& thread) {
  std::optional<Code> code;
  if (!readers_) return code;
  readers_->for_each_existing(offset, width, [&](const WarpReads& reads, std::size_t /*offset*/) {
    for (const WarpRead& read : reads) {
      if (read.record.block == thread.block && read.record.warp() == thread.warp() &&
          has_lane(read.lanes, thread.thread % kLanes))
        code = read.record.code;
    }
  });
  return code;
}

std::size_t DisplacedAccesses::bytes() const {
  return list_bytes_ + (readers_ ? readers_->bytes() : 0) + (updaters_ ? updaters_->bytes() : 0);
}

}  // namespace course::sim
