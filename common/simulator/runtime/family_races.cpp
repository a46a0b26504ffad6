#include "common/simulator/runtime/family_races.hpp"

#include <fmt/format.h>

#include "common/simulator/checks/findings.hpp"
#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/runtime/host_code.hpp"
#include "common/simulator/runtime/stream_order.hpp"

namespace course::sim {
namespace {

constexpr char kHintForParent[] =
    "a child may run at any time after its launch. Finish with its memory first, and put "
    "__syncthreads() between other threads' accesses and the launch. To use a child's results, "
    "launch another kernel into cudaStreamTailLaunch.";
constexpr char kHintForSiblings[] =
    "two children run in order only in one stream, and each block has its own default stream. "
    "Launch both into one stream, join the streams with an event, or launch the second into "
    "cudaStreamTailLaunch.";

struct GridAccess {
  std::string_view who;
  Code code;
  Action action;
};

struct GridRace {
  Address address;
  GridAccess later, earlier;
};

// Two stores do no harm if they store the same value, and the values are not kept. So they get only
// a warning, and none if the two grids have a worse race.
void report_worst_of(const std::vector<GridRace>& races, const char* hint) {
  if (races.empty()) return;
  const auto is_of_stores = [](const GridRace& race) {
    return race.later.action == race.earlier.action;
  };
  const GridRace& race = *std::ranges::min_element(races, {}, is_of_stores);
  const GridAccess &later = race.later, &earlier = race.earlier;
  const Region* region = GlobalMemory::instance().find(race.address);
  if (!region) return;
  const bool are_stores = is_of_stores(race);
  const Fault fault = are_stores ? Fault::kDubious : Fault::kGlobalRace;
  flag({fault, later.code, earlier.code}, [&] {
    return Finding{
        fault,
        fmt::format("{} global {}", are_stores ? "two grids write" : "race between grids on",
                    describe_allocation(*region)),
        {note_at(later.code, fmt::format("{} {} it", later.who, verb_for(later.action))),
         note_at(earlier.code, fmt::format("{} {} it, and nothing orders the two", earlier.who,
                                           verb_for(earlier.action)))},
        hint};
  });
}

void check_siblings(const FamilyMember& earlier, const FamilyMember& later) {
  std::vector<GridRace> races;
  for (const Footprint& old : earlier.footprints) {
    for (const Footprint& own : later.footprints) {
      if (!do_grids_conflict(old.action, own.action)) continue;
      const auto shared =
          std::ranges::find_if(own.ranges, [&](const Range& range) { return old.overlaps(range); });
      if (shared == own.ranges.end()) continue;
      races.push_back({shared->start,
                       {later.name, later.code, own.action},
                       {earlier.name, earlier.code, old.action}});
    }
  }
  report_worst_of(races, kHintForSiblings);
}

}  // namespace

void FamilyRaces::add(FamilyMember member, const ptx::ChildLaunch& launch, std::size_t depth) {
  while (ancestors_.size() > depth) finish_youngest();
  ancestors_.push_back({std::move(member), launch});
  for (std::size_t i = 0; i < depth; ++i)
    check(ancestors_[i], ancestors_[i + 1].launch, ancestors_.back().member);
}

// A stream waits for a child's descendants too, so they all take that child's place in it.
void FamilyRaces::finish_youngest() {
  constexpr std::size_t kMostRemembered = 1000;  // This limits the time that the check takes.
  Ancestor youngest = std::move(ancestors_.back());
  ancestors_.pop_back();
  std::deque<Descendant>& finished = ancestors_.back().finished;
  const ptx::DeviceStream stream = youngest.launch.stream;
  const std::uint64_t position = youngest.launch.position_in(stream);
  youngest.member.accesses = nullptr;
  finished.push_back({std::move(youngest.member), stream, position});
  for (Descendant& descendant : youngest.finished)
    finished.push_back({std::move(descendant.member), stream, position});
  while (finished.size() > kMostRemembered) finished.pop_front();
}

// `member` is the ancestor's `child`, or descends from it.
void FamilyRaces::check(const Ancestor& ancestor, const ptx::ChildLaunch& child,
                        const FamilyMember& member) {
  if (child.is_tail()) return;
  const auto may_be_ordered = [&](const FamilyMember& other) {
    return member.may_synchronise && other.may_synchronise;
  };
  for (const Descendant& other : ancestor.finished) {
    if (child.position_in(other.stream) < other.position && !may_be_ordered(other.member))
      check_siblings(other.member, member);
  }
  const FamilyMember& parent = ancestor.member;
  if (!parent.accesses || may_be_ordered(parent)) return;
  std::vector<GridRace> races;
  for (const Footprint& footprint : member.footprints) {
    if (const ParentAccesses::Record* access = parent.accesses->find_race(child, footprint)) {
      races.push_back({access->range.start,
                       {member.name, member.code, footprint.action},
                       {parent.name, access->code, access->action}});
    }
  }
  report_worst_of(races, kHintForParent);
}

}  // namespace course::sim
