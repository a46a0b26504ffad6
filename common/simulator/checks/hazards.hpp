#pragma once

// The rules that one cell of shadow memory enforces.

#include "common/simulator/checks/clock.hpp"
#include "common/simulator/checks/shadow.hpp"

namespace course::sim {

struct Hazard {
  enum Kind {
    kNone,
    kPeek,  // A plain read against an atomic. It is no race if it only prepares for one itself.
    kRace,
    kCopyInFlight,
    kUnwritten,
  } kind = kNone;
  Touch other = {};
};

// Two readers are enough: whoever writes next can be at most one of them.
struct Cell {
  Touch writer, updater;  // The latest plain write, and the latest atomic.
  std::array<Touch, 2> readers;
};

// Shared memory starts afresh with each block. In global memory, no barrier orders two blocks.
enum class Scope { kBlock, kGrid };

template <Scope kScope>
bool is_concurrent(const Touch& earlier, const Touch& touch, const Clock& clock) {
  const bool other_block = kScope == Scope::kGrid && earlier.block && earlier.block != touch.block;
  return other_block || clock.can_overtake(touch.thread(), earlier);
}

// For two concurrent accesses that are not both reads.
[[gnu::cold]] inline Hazard::Kind conflict(const Touch& earlier, const Touch& touch,
                                           const Clock& clock, Scope scope) {
  const auto is_atomic = [](const Touch& t) { return t.action() == Action::kAtomic; };
  const auto polls = [&](const Touch& t) {
    return is_atomic(t) || (t.action() == Action::kRead && t.is(Touch::kVolatile));
  };
  // Lanes that trust one another to be in step use volatile too, so in shared memory that is not
  // enough.
  const auto signals = [&](const Touch& t) {
    return is_atomic(t) ||
           (t.action() == Action::kWrite &&
            (t.is(Touch::kFenced) || (scope == Scope::kGrid && t.is(Touch::kVolatile))));
  };
  const bool is_flag = (polls(earlier) && signals(touch)) || (polls(touch) && signals(earlier));
  if (is_flag || clock.has_acquired(touch.thread(), earlier)) return Hazard::kNone;
  const bool reads = earlier.action() == Action::kRead || touch.action() == Action::kRead;
  return reads && (is_atomic(earlier) || is_atomic(touch)) ? Hazard::kPeek : Hazard::kRace;
}

// Records an access, and returns the worst that is wrong with it.
template <Scope kScope>
[[gnu::always_inline]] inline Hazard touch_cell(Cell& cell, const Touch& touch, Clock& clock) {
  const Action action = touch.action();
  Hazard hazard;
  const auto against = [&](const Touch& earlier) {
    if (!is_concurrent<kScope>(earlier, touch, clock)) return;
    const Hazard::Kind kind = conflict(earlier, touch, clock, kScope);
    if (kind > hazard.kind) hazard = {kind, earlier};
  };

  if (action == Action::kAtomic || (action == Action::kRead && touch.is(Touch::kVolatile))) {
    if (cell.writer.is(Touch::kFenced) || cell.updater.is(Touch::kFenced))
      clock.acquire(touch.thread());
  }
  if (kScope == Scope::kBlock && clock.in_this_block(cell.writer)) {
    if (cell.writer.action() == Action::kCopy) hazard = {Hazard::kCopyInFlight, cell.writer};
  } else if (kScope == Scope::kBlock && !clock.in_this_block(cell.updater)) {
    if (action == Action::kRead || action == Action::kAtomic) hazard = {Hazard::kUnwritten};
  }
  against(cell.writer);
  if (action != Action::kAtomic) against(cell.updater);

  if (action == Action::kRead) {
    cell.readers[is_concurrent<kScope>(cell.readers[0], touch, clock)] = touch;
    return hazard;
  }
  for (const Touch& reader : cell.readers) against(reader);
  if (action != Action::kAtomic) {
    cell.writer = touch;
  } else if (touch.is(Touch::kFenced) || !cell.updater.is(Touch::kFenced) ||
             (kScope == Scope::kBlock && !clock.in_this_block(cell.updater))) {
    cell.updater = touch;  // But a thread that spins on a lock must not hide who released it.
  }
  return hazard;
}

// A read of an unwritten cell is half of a race if a write turns up before the next barrier. Then
// the race is the better explanation, and has been reported by that write.
inline bool turned_out_a_race(const Cell& cell, const Touch& read, const Clock& clock) {
  if (!clock.in_this_block(cell.writer) || cell.writer.thread() == read.thread()) return false;
  return cell.writer.time == read.time || cell.writer.thread() / kLanes != read.thread() / kLanes;
}

}  // namespace course::sim
