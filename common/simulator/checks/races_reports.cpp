// This is the part of the RaceCheck that decides which hazards become findings, and when.

#include <cstring>

#include "common/simulator/checks/race_wording.hpp"
#include "common/simulator/checks/races.hpp"

namespace course::sim {
namespace {

// An earlier lane of this very store has not stored yet.
bool stores_same_value(const Access& access, const AccessRecord& earlier,
                       const AccessRecord& record) {
  if (!access.values) return false;
  const int lane = record.thread % kLanes, other = earlier.thread % kLanes;
  const StoredValues::Value value = access.values->of_lane(lane);
  const bool is_this_store = earlier.block == record.block && earlier.warp() == record.warp() &&
                             other < lane && has_lane(access.lanes, other) &&
                             access.distances[other] == access.distances[lane];
  return is_this_store ? value == access.values->of_lane(other)
                       : std::memcmp(value.data(), access.bytes(lane), access.width) == 0;
}

}  // namespace

void RaceCheck::report(unsigned slot, const Access& access, const AccessRecord& record,
                       const Hazard& hazard) {
  // Cooperative groups keep their own barriers there, by rules of their own.
  if (access.region->is_reserved) return;
  const ThreadAt who = record.thread_at(), other = hazard.other.thread_at();
  const auto what = [&] {
    const std::size_t offset = access.offset(record.thread % kLanes);
    return phrases_.target(*access.region, static_cast<std::ptrdiff_t>(offset), access.width);
  };
  if (hazard.kind == Hazard::kReadOfAtomic) {
    const Code read = who.action == Action::kRead ? who.code : other.code;
    if (!reads_of_atomics_.contains(read))
      reads_of_atomics_.emplace(read, DeferredRace{other, who, what()});
  } else if (hazard.kind == Hazard::kCopyInFlight) {
    report_copy_in_flight(slot, hazard.other, who, what);
  } else if (hazard.kind == Hazard::kTwoStores && stores_same_value(access, hazard.other, record)) {
    if (!same_values_.contains({other.code, who.code}))
      same_values_.emplace(std::pair(other.code, who.code), DeferredRace{other, who, what()});
  } else {
    report_race(other, who, what, [&](Finding& finding) {
      explain_relaxed_barrier(slot, hazard.other, record.thread, finding);
      if (access.region->kind != MemoryKind::kShared && is_out_of_scope(hazard.other, record)) {
        const bool is_own = record.ordering == Ordering::kRelaxedInBlock;
        blame_block_scope(is_own ? who.code : other.code, finding);
      }
    });
  }
}

void RaceCheck::report_copy_in_flight(unsigned slot, const AccessRecord& copy, const ThreadAt& who,
                                      const std::function<Target()>& what) {
  racing_.insert(who.code);
  // A wait that is too short leaves many copies pending, and they are all one mistake.
  const WaitLog& log = *log_of(slot, copy.warp(), Queue::kCopies);
  const std::span<const WaitLog::Entry> waits = log.waits_since(copy.time);
  flag({Fault::kMissingWait, waits.empty() ? copy.code : waits.back().who.code},
       [&] { return explain_missing_wait(phrases_, copy, log, who, what()); });
}

void RaceCheck::report_race(const ThreadAt& earlier, const ThreadAt& later,
                            const std::function<Target()>& what,
                            const std::function<void(Finding&)>& amend) {
  racing_.insert({earlier.code, later.code});
  flag({Fault::kSharedRace, later.code, earlier.code, static_cast<int>(distance(earlier, later))},
       [&] {
         Finding finding = explain_race(phrases_, earlier, later, what(), may_have_flags_);
         if (amend) amend(finding);
         return finding;
       });
}

void RaceCheck::explain_relaxed_barrier(unsigned slot, const AccessRecord& earlier, unsigned thread,
                                        Finding& finding) const {
  const BlockState& block = blocks_[slot];
  if (!block.clock.lacks_release(thread, earlier)) return;
  const Code by_earlier = blocks_[slot - block.clock.rank() + earlier.rank].relaxed_at;
  blame_relaxed_barrier(by_earlier ? by_earlier : block.relaxed_at, finding);
}

void RaceCheck::finish() {
  for (const auto& [code, race] : reads_of_atomics_) {
    if (!excused_.contains(code))
      report_race(race.earlier, race.later, [&race = race] { return race.what; });
  }
  for (const auto& [codes, stores] : same_values_) {
    if (is_in_race(codes.first) || is_in_race(codes.second) || is_in_system_header(codes.first))
      continue;
    flag({Fault::kDubious, codes.first, codes.second}, [&stores = stores, this] {
      return explain_same_value(phrases_, stores.earlier, stores.later, stores.what);
    });
  }
}

}  // namespace course::sim
