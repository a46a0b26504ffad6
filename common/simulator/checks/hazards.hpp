#pragma once

// This file has the rules that one cell of shadow memory enforces.

#include "common/simulator/checks/clock.hpp"

namespace course::sim {

struct Hazard {
  // These go from the mildest to the worst.
  enum Kind : std::uint8_t {
    kNone,
    kTwoStores,  // It matters only if their values differ.
    // A plain read meets an atomic. That is no race if the read only prepares for an atomic.
    kReadOfAtomic,
    kRace,
    kCopyInFlight,
  };

  Kind kind = kNone;
  AccessRecord other = {};
};

// Two readers are enough if barriers order only whole warps and blocks: whoever writes next is
// concurrent with one of the two, if with any. For other kernels, see displaced_accesses.hpp.
struct Cell {
  AccessRecord writer, updater;  // These are the latest plain write, and the latest atomic.
  std::array<AccessRecord, 2> readers;
};

// Shared memory starts afresh with each block. In global memory, no barrier orders two clusters.
enum class Scope : std::uint8_t { kBlock, kGrid };

template <Scope kScope>
bool is_concurrent(const AccessRecord& earlier, const AccessRecord& record, const Clock& clock) {
  const bool other_cluster = kScope == Scope::kGrid && earlier.block &&
                             earlier.block != record.block && !clock.in_this_cluster(earlier);
  return other_cluster || clock.is_concurrent_with(record.thread, earlier);
}

// Two atomics are atomic together only if each one's scope includes the other's thread.
inline bool is_out_of_scope(const AccessRecord& one, const AccessRecord& other) {
  return one.block != other.block &&
         (one.ordering == Ordering::kRelaxedInBlock || other.ordering == Ordering::kRelaxedInBlock);
}

// This is for two concurrent accesses that are not both reads.
[[gnu::cold]] inline Hazard::Kind conflict(const AccessRecord& earlier, const AccessRecord& record,
                                           const Clock& clock, Scope scope) {
  if (scope == Scope::kGrid && is_out_of_scope(earlier, record))
    return clock.has_acquired(record.thread, earlier) ? Hazard::kNone : Hazard::kRace;
  const auto is_atomic = [](const AccessRecord& t) {
    return t.action == Action::kAtomic || t.ordering == Ordering::kRelaxed ||
           t.ordering == Ordering::kRelaxedInBlock;
  };
  const auto polls = [&](const AccessRecord& t) {
    return is_atomic(t) || (t.action == Action::kRead && t.ordering == Ordering::kVolatile);
  };
  // Lanes that trust one another to be in step use volatile too, so in shared memory that is not
  // enough.
  const auto signals = [&](const AccessRecord& t) {
    const bool is_volatile = scope == Scope::kGrid && t.ordering == Ordering::kVolatile;
    return t.action != Action::kRead && (is_atomic(t) || t.is_fenced || is_volatile);
  };
  const bool is_flag = (polls(earlier) && signals(record)) || (polls(record) && signals(earlier));
  // In a ticket lock, each thread sees the flag that the last one has raised, and then raises it
  // again.
  const bool is_next_turn = earlier.action == Action::kWrite && earlier.is_fenced &&
                            earlier.ordering == Ordering::kVolatile &&
                            record.ordering == Ordering::kVolatile &&
                            clock.has_acquired_since(record.thread, earlier);
  if (is_flag || is_next_turn || clock.has_acquired(record.thread, earlier)) return Hazard::kNone;
  if (earlier.action == Action::kWrite && record.action == Action::kWrite)
    return Hazard::kTwoStores;
  const bool reads = earlier.action == Action::kRead || record.action == Action::kRead;
  const bool updates = earlier.action == Action::kAtomic || record.action == Action::kAtomic;
  return reads && updates ? Hazard::kReadOfAtomic : Hazard::kRace;
}

// __syncwarp() orders the readers of one warp, so a reader from another warp is the one to keep.
inline void record_second_reader(Cell& cell, const AccessRecord& read, const Clock& clock) {
  const AccessRecord &first = cell.readers[0], &second = cell.readers[1];
  const bool keeps_second = read.warp() == first.warp() && second.warp() != first.warp() &&
                            clock.in_this_block(first) && clock.is_recent(second);
  if (!keeps_second) cell.readers[1] = read;
}

// Without fences, readers from two clusters are enough, since every write races with one of them.
inline bool has_readers_of_two_clusters(const Cell& cell, const Clock& clock) {
  return clock.in_this_cluster(cell.readers[0]) && cell.readers[1].block &&
         !clock.in_this_cluster(cell.readers[1]);
}

// A thread that spins on a lock must not hide who released it.
inline bool replaces_updater(const Cell& cell, const AccessRecord& atomic, const Clock& clock,
                             Scope scope) {
  return atomic.is_fenced || !cell.updater.is_fenced ||
         (scope == Scope::kBlock && !clock.in_this_cluster(cell.updater));
}

// Most accesses are plain reads of shared memory that was written before the latest barrier. This
// records such a one, with less work than check_and_record(). It returns false if it is not of that
// kind.
inline bool record_ordered_read(Cell& cell, const AccessRecord& read, const Clock& clock) {
  if (!clock.is_before_barrier(cell.writer) || !clock.is_before_barrier(cell.updater) ||
      cell.writer.action == Action::kCopy)
    return false;
  AccessRecord& first = cell.readers[0];
  if (clock.is_before_barrier(first) ||
      (first.thread == read.thread && first.block == read.block)) {
    first = read;
  } else {
    record_second_reader(cell, read, clock);
  }
  return true;
}

// This records an access, and returns the worst that is wrong with it.
template <Scope kScope>
[[gnu::always_inline]] inline Hazard check_and_record(Cell& cell, const AccessRecord& record,
                                                      Clock& clock) {
  Hazard hazard;
  const auto against = [&](const AccessRecord& earlier) {
    if (!is_concurrent<kScope>(earlier, record, clock)) return;
    const Hazard::Kind kind = conflict(earlier, record, clock, kScope);
    if (kind > hazard.kind) hazard = {kind, earlier};
  };
  const bool polls = record.action == Action::kAtomic ||
                     (record.action == Action::kRead && record.ordering != Ordering::kWeak);
  if (polls && (cell.writer.is_fenced || cell.updater.is_fenced)) clock.acquire(record.thread);
  if (polls && kScope == Scope::kGrid) {
    clock.see_flag(cell.writer);
    clock.see_flag(cell.updater);
  }
  if (kScope == Scope::kBlock && cell.writer.action == Action::kCopy &&
      clock.in_this_block(cell.writer))
    hazard = {Hazard::kCopyInFlight, cell.writer};

  against(cell.writer);
  if (record.action != Action::kAtomic ||
      (kScope == Scope::kGrid && is_out_of_scope(cell.updater, record)))
    against(cell.updater);
  if (record.action == Action::kRead) {
    if (!is_concurrent<kScope>(cell.readers[0], record, clock)) {
      cell.readers[0] = record;
    } else if (kScope == Scope::kBlock || !has_readers_of_two_clusters(cell, clock)) {
      record_second_reader(cell, record, clock);
    }
    return hazard;
  }
  for (const AccessRecord& reader : cell.readers) against(reader);
  if (record.action != Action::kAtomic) {
    cell.writer = record;
  } else if (replaces_updater(cell, record, clock, kScope)) {
    cell.updater = record;
  } else if (kScope == Scope::kGrid) {
    clock.join_flag(cell.updater);
  }
  return hazard;
}

}  // namespace course::sim
