#include "common/simulator/checks/clock.hpp"

#include <algorithm>

namespace course::sim {
namespace {

constexpr std::size_t kMostThreads = 1024;

template <class Times>
void catch_up(Times& times, const Times& others) {
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = std::max(times[i], others[i]);
}

// Threads that meet pass on what any of them has acquired.
void share_latest(std::span<std::uint32_t> times) {
  std::ranges::fill(times, std::ranges::max(times));
}

}  // namespace

bool Publication::covers(const Touch& touch) const {
  if (touch.time < block_met) return true;
  const bool is_own = has_lane(lanes, touch.thread % kLanes);
  return touch.warp() == warp && touch.time < (is_own ? time : warp_met);
}

void Clock::start_block(std::uint64_t number) {
  block_ = static_cast<std::uint32_t>(number + 1);
  block_met_ = ++launch_.now;
  barriers_.clear();
  fenced_ = {};
  acquired_at_.clear();
}

void Clock::block_meets() {
  block_met_ = ++launch_.now;
  if (!acquired_at_.empty()) share_latest(acquired_at_);
}

void Clock::warp_meets(unsigned warp) {
  known_[warp][warp] = ++launch_.now;
  if (!acquired_at_.empty())
    share_latest(std::span(acquired_at_).subspan(std::size_t{warp} * kLanes, kLanes));
}

void Clock::fence(unsigned warp, Mask lanes, bool is_device_wide) {
  fenced_[warp] |= lanes;
  launch_.publications[block_].push_back(
      {++launch_.now, block_met_, known_[warp][warp], warp, lanes, is_device_wide});
}

void Clock::acquire(unsigned thread) {
  acquired_at_.resize(kMostThreads);
  acquired_at_[thread] = launch_.now;
}

void Clock::arrive(unsigned warp, Address barrier) {
  WarpTimes& arrived = barriers_[barrier].arrived;
  catch_up(arrived, known_[warp]);
  arrived[warp] = ++launch_.now;
}

void Clock::complete_phase(Address barrier) {
  barriers_[barrier].completed = barriers_[barrier].arrived;
}

void Clock::pass(unsigned warp, Address barrier) {
  catch_up(known_[warp], barriers_[barrier].completed);
}

bool Clock::has_acquired(unsigned thread, const Touch& earlier) const {
  const auto published = launch_.publications.find(earlier.block);
  if (acquired_at_.empty() || published == launch_.publications.end()) return false;
  const std::vector<Publication>& all = published->second;
  auto one = std::ranges::upper_bound(all, earlier.time, {}, &Publication::time);
  for (; one != all.end() && one->time <= acquired_at_[thread]; ++one) {
    if ((one->is_device_wide || in_this_block(earlier)) && one->covers(earlier)) return true;
  }
  return false;
}

}  // namespace course::sim
