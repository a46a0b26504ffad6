#include "common/simulator/checks/races.hpp"

#include "common/simulator/checks/findings.hpp"

namespace course::sim {

void Races::check_shared(Array& array, const Access& access, unsigned thread) {
  const Touch touch = clock_.stamp(thread, access.code, access.action, access.is_volatile);
  Hazard hazard;
  bool is_first_cell = true;
  array.cells->for_each(access.address - array.region.start, access.width, [&](Cell& cell, int) {
    const bool read_before = clock_.in_this_block(cell.readers[0]);
    if (access.action == Action::kAtomic) excuse_own_peek(cell, access, touch);
    const Hazard found = touch_cell<Scope::kBlock>(cell, touch, clock_);
    // A struct may have gaps anywhere but at its start.
    const bool may_be_gap = access.is_of_struct && !(access.starts_struct && is_first_cell);
    is_first_cell = false;
    if (found.kind == Hazard::kUnwritten &&
        (read_before || may_be_gap ||
         (access.action == Action::kAtomic && !access.needs_a_value())))
      return;
    if (found.kind != Hazard::kNone) hazard = found;
  });
  if (hazard.kind != Hazard::kNone) report(array, access, touch, hazard);
}

void Races::check_global(Array& array, const Access& access, unsigned thread) {
  const Touch touch = clock_.stamp(thread, access.code, access.action, access.is_volatile);
  if (!array.cells) array.cells.emplace(array.region.bytes);
  Hazard hazard;
  Address address = access.address;
  array.cells->for_each(
      address - array.region.start, access.width, [&](Cell& cell, std::size_t bytes) {
        const Touch& last = access.action == Action::kRead     ? cell.readers[0]
                            : access.action == Action::kAtomic ? cell.updater
                                                               : cell.writer;
        if (!last.block)
          array.used.at(static_cast<std::size_t>(access.action) % 3).add({address, bytes});
        if (access.action != Action::kRead && !cell.writer.block && !cell.updater.block)
          array.bytes_written += bytes;
        if (access.action == Action::kAtomic) excuse_own_peek(cell, access, touch);
        if (const Hazard found = touch_cell<Scope::kGrid>(cell, touch, clock_); found.kind)
          hazard = found;
        address += bytes;
      });
  if (hazard.kind != Hazard::kNone) report(array, access, touch, hazard);
}

// A loop around atomicCAS starts with a plain read, and a test may spare a thread its atomicMax.
void Races::excuse_own_peek(const Cell& cell, const Access& access, const Touch& touch) {
  has_atomics_ = true;
  if (access.update == Update::kCombines) return;
  for (const Touch& read : cell.readers) {
    if (read.block == touch.block && read.thread() == touch.thread()) excused_.insert(read.code());
  }
}

void Races::report(Array& array, const Access& access, Touch touch, Hazard hazard) {
  const Culprit who = touch.culprit(), other = hazard.other.culprit();
  const Target what = array.target(access.address, access.width);
  if (hazard.kind == Hazard::kUnwritten) {
    unwritten_reads_.push_back({touch, &array, access.address, access.width});
  } else if (hazard.kind == Hazard::kPeek) {
    peeks_.try_emplace(who.action == Action::kRead ? who.code : other.code,
                       Peek{other, who, &array, access.address, access.width});
  } else if (hazard.kind == Hazard::kRace) {
    report_race(other, who, what);
  } else {
    flag({Fault::kMissingWait, who.code, other.code},
         [&] { return explain_missing_wait(other, who, what); });
  }
}

void Races::report_race(const Culprit& earlier, const Culprit& later, const Target& what) const {
  const Fault fault =
      what.region.kind == MemoryKind::kShared ? Fault::kSharedRace : Fault::kGlobalRace;
  flag({fault, later.code, earlier.code, static_cast<int>(distance(earlier, later))},
       [&] { return explain_race(earlier, later, what, has_atomics_); });
}

void Races::report_unwritten_reads() {
  for (const UnwrittenRead& read : unwritten_reads_) {
    const Target what = read.array->target(read.address, read.width);
    bool raced = false;
    read.array->cells->for_each(what.offset, read.width, [&](Cell& cell, int) {
      raced = raced || turned_out_a_race(cell, read.touch, clock_);
    });
    if (raced) continue;
    flag({Fault::kUninitialised, read.touch.code()},
         [&] { return explain_uninitialised(read.touch.culprit(), what); });
  }
  unwritten_reads_.clear();
}

void Races::report_peeks() {
  for (const auto& [code, peek] : peeks_) {
    if (!excused_.contains(code))
      report_race(peek.earlier, peek.later, peek.array->target(peek.address, peek.width));
  }
}

}  // namespace course::sim
