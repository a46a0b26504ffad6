#include "common/simulator/checks/clock.hpp"

#include <algorithm>
#include <tuple>

namespace course::sim {
namespace {

void catch_up(std::span<std::uint32_t> times, std::span<const std::uint32_t> others) {
  for (std::size_t i = 0; i < others.size(); ++i) times[i] = std::max(times[i], others[i]);
}

void catch_up(std::span<std::uint32_t> times, std::uint32_t least) {
  for (std::uint32_t& time : times) time = std::max(time, least);
}

VectorClock later_of(const VectorClock& one, const VectorClock& other) {
  if (!one || !other || one == other) return one ? one : other;
  auto times = std::make_shared<std::vector<std::uint32_t>>(*one);
  catch_up(*times, *other);
  return times;
}

// Threads that meet pass on what any of them has acquired.
void share_latest(std::span<std::uint32_t> times) {
  std::ranges::fill(times, std::ranges::max(times));
}

}  // namespace

bool Publication::covers(const AccessRecord& record) const {
  if (known && record.time < (*known)[record.rank * threads_in_block + record.thread]) return true;
  if (record.rank != rank) return false;
  if (record.time < block_barrier_at) return true;
  const bool is_own = has_lane(lanes, record.thread % kLanes);
  return record.warp() == warp && record.time < (is_own ? time : warp_barrier_at);
}

Mask Publication::lanes_covered(const WarpAccess& access) const {
  if (access.record.rank == rank && access.record.time < block_barrier_at) return access.lanes;
  Mask covered = 0;
  for (const int lane : EachLane(known || access.record.warp() == warp ? access.lanes : 0))
    covered |= covers(access.of_lane(lane)) ? kLaneBit[lane] : 0;
  return covered;
}

void Clock::start_block(std::span<const std::uint64_t> cluster, unsigned rank) {
  blocks_ = static_cast<unsigned>(cluster.size());
  for (unsigned i = 0; i < blocks_; ++i)
    cluster_.at(i) = static_cast<std::uint32_t>(cluster[i] + 1);
  rank_ = static_cast<std::uint16_t>(rank);
  launch_.running.erase(std::exchange(block_, cluster_.at(rank)));
  launch_.running.insert(block_);
  full_barrier_at_ = block_barrier_at_ = ++launch_.now;
  known_.clear();
  if (launch_.has_relaxed_barriers) not_yet_acquired_ = {};
  fenced_ = {};
  acquired_at_.clear();
}

void Clock::pass_block_barrier() {
  block_barrier_at_ = ++launch_.now;
  if (!acquired_at_.empty()) share_latest(acquired_at_);
  if (blocks_ == 1) {
    full_barrier_at_ = block_barrier_at_;
    known_.clear();
    return;
  }
  VectorClock all;
  for (unsigned warp = 0; warp * kLanes < known_.size(); ++warp)
    all = later_of(all, known_to(warp, kAllLanes));
  std::ranges::fill(known_, all);
}

// The mask counts only between lanes of the warp. To other warps, all lanes seem to have met.
void Clock::pass_warp_barrier(unsigned warp, Mask lanes) {
  warp_barrier_at_[warp] = ++launch_.now;
  share_knowledge(warp);
  if (lanes == kAllLanes) {
    whole_warp_barrier_at_[warp] = launch_.now;
    return;
  }
  lanes_met_at_.resize(launch_.threads_in_block);
  Lanes<std::uint32_t> times{};
  for (const int lane : EachLane(lanes)) {
    catch_up(times, lanes_met_at_[warp * kLanes + lane]);
    times[lane] = launch_.now;
  }
  for (const int lane : EachLane(lanes)) lanes_met_at_[warp * kLanes + lane] = times;
}

void Clock::lanes_converge(unsigned warp) {
  converged_[warp] = ++launch_.now;
  share_knowledge(warp);
}

void Clock::share_knowledge(unsigned warp) {
  const std::size_t first = std::size_t{warp} * kLanes;
  if (!acquired_at_.empty()) share_latest(std::span(acquired_at_).subspan(first, kLanes));
  if (!known_.empty())
    std::ranges::fill(std::span(known_).subspan(first, kLanes), known_to(warp, kAllLanes));
}

VectorClock Clock::known_to(unsigned warp, Mask lanes) const {
  VectorClock all;
  const void* previous = nullptr;
  for (const int lane : EachLane(known_.empty() ? 0 : lanes)) {
    const VectorClock& own = known_[warp * kLanes + lane];
    if (std::exchange(previous, own.get()) != own.get()) all = later_of(all, own);
  }
  return all;
}

Publication Clock::publish(unsigned warp, Mask lanes) {
  return {++launch_.now, block_barrier_at_,     warp_barrier_at_[warp],  rank_, warp,
          lanes,         known_to(warp, lanes), launch_.threads_in_block};
}

void Clock::fence(unsigned warp, Mask lanes, bool is_device_wide) {
  fenced_[warp] |= lanes;
  if (not_yet_acquired_[warp]) learn(warp, lanes, not_yet_acquired_[warp]);
  Publication publication = publish(warp, lanes);
  publication.is_device_wide = is_device_wide;
  BlockFilter own;
  for (const std::uint32_t block : std::span(cluster_).first(blocks_)) own.add(block);
  for (const std::uint32_t block : std::span(cluster_).first(blocks_)) {
    launch_.publications[block].push_back(publication);
    launch_.flags_seen[block].add(own);
  }
}

void Clock::signal() {
  const auto own = launch_.publications.find(block_);
  if (own == launch_.publications.end() || own->second.back().signalled_at) return;
  tick();
  for (const std::uint32_t block : std::span(cluster_).first(blocks_)) {
    std::vector<Publication>& all = launch_.publications[block];
    for (auto one = all.rbegin(); one != all.rend() && !one->signalled_at; ++one)
      one->signalled_at = launch_.now;
  }
}

void Clock::acquire(unsigned thread) {
  acquired_at_.resize(launch_.threads_in_block);
  acquired_at_[thread] = launch_.now;
}

void Clock::learn_flags_of(std::uint32_t other) {
  const BlockFilter& seen = launch_.flags_seen[other];
  for (const std::uint32_t block : std::span(cluster_).first(blocks_))
    launch_.flags_seen[block].add(seen);
}

void Clock::join_flag(const AccessRecord& raised) {
  if (launch_.publications.contains(block_))
    launch_.flags_seen[raised.block].add(launch_.flags_seen[block_]);
}

bool Clock::has_seen_flag_of(const AccessRecord& record) const {
  const auto seen = launch_.flags_seen.find(block_);
  return seen != launch_.flags_seen.end() && seen->second.may_have(record.block);
}

void Clock::arrive(unsigned warp, Mask lanes, BarrierClock& barrier, MemoryOrder order) {
  const std::size_t threads = launch_.threads_in_block, first = std::size_t{warp} * kLanes;
  const std::size_t half = threads_in_cluster();
  barrier.arrived.resize(launch_.has_relaxed_barriers ? 2 * half : half);
  const bool releases = order == MemoryOrder::kAcquireRelease;
  const std::size_t end = releases ? barrier.arrived.size() : half;
  if (const VectorClock known = known_to(warp, lanes))
    catch_up(barrier.arrived, std::span(*known).first(end));
  tick();
  for (std::size_t start = rank_ * threads; start < end; start += half) {
    const std::span of_block = std::span(barrier.arrived).subspan(start, threads);
    catch_up(of_block, block_barrier_at_);
    catch_up(of_block.subspan(first, kLanes), std::max(warp_barrier_at_[warp], converged_[warp]));
    for (const int lane : EachLane(lanes)) of_block[first + lane] = launch_.now;
  }
  // After a fence, a relaxed arrival is like raising a flag.
  if (!releases && (fenced_[warp] & lanes)) barrier.acquired_at = launch_.now;
  for (const int lane : EachLane(releases && !acquired_at_.empty() ? lanes : 0))
    barrier.acquired_at = std::max(barrier.acquired_at, acquired_at_[first + lane]);
}

void Clock::pass(unsigned warp, Mask lanes, const BarrierClock& barrier, MemoryOrder order) {
  if (!barrier.completed) return;
  if (order == MemoryOrder::kRelaxed) {
    not_yet_acquired_[warp] = later_of(not_yet_acquired_[warp], barrier.completed);
    const auto progress = std::make_shared<std::vector<std::uint32_t>>(*barrier.completed);
    std::ranges::fill(std::span(*progress).subspan(threads_in_cluster()), 0);
    learn(warp, lanes, progress);
  } else {
    learn(warp, lanes, barrier.completed);
  }
  if (barrier.acquired_at == 0) return;
  acquired_at_.resize(launch_.threads_in_block);
  for (const int lane : EachLane(lanes))
    catch_up({&acquired_at_[warp * kLanes + lane], 1}, barrier.acquired_at);
}

void Clock::learn(unsigned warp, Mask lanes, const VectorClock& times) {
  known_.resize(launch_.threads_in_block);
  VectorClock before, after = times;
  for (const int lane : EachLane(lanes)) {
    VectorClock& known = known_[warp * kLanes + lane];
    if (known != before) {
      before = known;
      after = later_of(before, times);
    }
    known = after;
  }
}

bool Clock::lacks_release(unsigned thread, AccessRecord earlier) const {
  earlier.needs_no_release = true;
  return launch_.has_relaxed_barriers && in_this_cluster(earlier) && knows(thread, earlier);
}

PublishedAccess Clock::last_published(const WarpAccess& access) const {
  const auto key_of = [](const WarpAccess& one) {
    return std::tuple(one.record.block, one.record.time, one.record.warp(), one.lanes);
  };
  const std::size_t hash = access.record.block * kLanes + access.record.warp() + access.lanes;
  LaunchClock::Answer& answer = launch_.answers[hash % launch_.answers.size()];
  if (key_of(answer.access) != key_of(access) || answer.published.time == PublishedAccess::kNotYet)
    answer = {access, find_last_published(access)};
  return answer.published;
}

PublishedAccess Clock::find_last_published(WarpAccess access) const {
  const auto published = launch_.publications.find(access.record.block);
  if (published != launch_.publications.end()) {
    const std::vector<Publication>& all = published->second;
    auto one = std::ranges::upper_bound(all, access.record.time, {}, &Publication::time);
    for (; one != all.end() && one->signalled_at; ++one) {
      const Mask covered = one->is_device_wide ? one->lanes_covered(access) : 0;
      if (covered == access.lanes) return {first_lane(covered), *one->signalled_at};
      access.lanes &= ~covered;
    }
  }
  const bool is_running = launch_.running.contains(access.record.block);
  return {first_lane(access.lanes),
          is_running ? PublishedAccess::kNotYet : PublishedAccess::kNever};
}

bool Clock::is_after_any(unsigned thread, AccessRecord earlier, Mask lanes) const {
  const unsigned first = earlier.warp() * kLanes;
  if (in_this_block(earlier) && earlier.warp() == thread / kLanes &&
      has_lane(lanes, static_cast<int>(thread % kLanes)))
    return true;
  for (const int lane : EachLane(lanes)) {
    earlier.thread = first + lane;
    if (is_after(thread, earlier)) return true;
  }
  return false;
}

// Whoever arrives at a barrier hands on a time for every thread of its block.
bool Clock::is_after_start_of(unsigned thread, unsigned rank) const {
  AccessRecord start{};
  start.rank = rank;
  start.needs_no_release = true;
  return rank == rank_ || knows(thread, start) ||
         (!acquired_at_.empty() && acquired_at_[thread] > 0);
}

bool Clock::has_acquired(unsigned thread, const AccessRecord& earlier) const {
  const auto published = launch_.publications.find(earlier.block);
  if (acquired_at_.empty() || published == launch_.publications.end()) return false;
  if (!in_this_cluster(earlier) && !has_seen_flag_of(earlier)) return false;
  const std::vector<Publication>& all = published->second;
  auto one = std::ranges::upper_bound(all, earlier.time, {}, &Publication::time);
  for (; one != all.end() && one->time <= acquired_at_[thread]; ++one) {
    const bool has_arrived =
        in_this_cluster(earlier) || one->signalled_at.value_or(UINT32_MAX) <= acquired_at_[thread];
    if (has_arrived && (one->is_device_wide || in_this_block(earlier)) && one->covers(earlier))
      return true;
  }
  return false;
}

}  // namespace course::sim
