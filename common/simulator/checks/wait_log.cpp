#include "common/simulator/checks/wait_log.hpp"

#include <algorithm>

namespace course::sim {

// Each lane has groups of its own, but mostly all have committed the same number.
Mask WaitLog::lanes_like_first(Mask lanes) const {
  const std::uint32_t groups = committed_[first_lane(lanes)];
  return lanes & lanes_where([&](int lane) { return committed_[lane] == groups; });
}

void WaitLog::commit(const AccessRecord& who, Mask lanes) {
  for (const int lane : EachLane(lanes)) ++committed_[lane];
  for (; lanes; lanes &= ~commits_.back().lanes)
    commits_.push_back({who, lanes_like_first(lanes), committed_[first_lane(lanes)]});
}

void WaitLog::wait(const AccessRecord& who, Mask lanes, const GroupWait& wait) {
  for (; lanes; lanes &= ~waits_.back().lanes) {
    const std::uint32_t committed = committed_[first_lane(lanes)];
    waits_.push_back({who, lanes_like_first(lanes),
                      committed - std::min(committed, wait.left_pending), wait.left_pending,
                      wait.is_for_sources});
  }
}

std::span<const WaitLog::Entry> WaitLog::since(std::span<const Entry> entries, std::uint32_t time) {
  const auto first =
      std::ranges::upper_bound(entries, time, {}, [](const Entry& one) { return one.who.time; });
  return {first, entries.end()};
}

std::uint32_t WaitLog::group_of(const AccessRecord& operation) const {
  const int lane = operation.thread % kLanes;
  for (const Entry& commit : commits_since(operation.time)) {
    if (has_lane(commit.lanes, lane)) return commit.groups;
  }
  return committed_[lane] + 1;
}

}  // namespace course::sim
