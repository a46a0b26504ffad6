// This file decides the order in which the replay runs the warps of a cluster.

#include "common/simulator/sass/clusters.hpp"
#include "common/simulator/sass/replay.hpp"

namespace course::sim::sass {

void Replay::start_cluster(std::uint64_t number) {
  const LaunchShape& shape = launch_.shape;
  spaces_.latest_arrival_in_cluster = spaces_.cluster_barrier_opens = {};
  for (int rank = 0; Block & block : spaces_.blocks) {
    block.index = block_at(shape, block_of_rank(shape, number, rank));
    block.barriers.reset();
    block.mbarrier_times.clear();
    block.tensor_cores_free = {};
    block.tma_free = block.stores_free = {};
    for (int warp = 0; warp < std::ssize(block.warps); ++warp)
      block.warps[warp].start(rank, warp, threads_in(shape));
    ++rank;
  }
  time_outs_ = 0;
}

bool Replay::run_cluster(std::uint64_t number, std::uint64_t most_effort) {
  start_cluster(number);
  const std::uint64_t before = effort();
  bool more = true;
  while (more && effort() - before < most_effort)
    more = has_queues_ ? run_earliest_warp() || end_sleep() : run_each_warp();
  if (spaces_.timing) {
    Delay duration;
    for (const Block& block : spaces_.blocks) {
      duration = std::max(duration, block.stores_free);
      for (const Warp& warp : block.warps) duration = std::max(duration, warp.now);
    }
    spaces_.timing->end_cluster(duration);
  }
  return !more;
}

bool Replay::run_each_warp() {
  bool more = false;
  for (Block& block : spaces_.blocks) {
    bool has_run = false;
    for (Warp& warp : block.warps) {
      if (!warp.paths.choose()) continue;
      take_turn(warp);
      has_run = true;
    }
    more = has_run || block.barriers.release_all(block.warps) || more;
  }
  return more;
}

// Warps that queue for TMA or the tensor cores have to get there in the order of their clocks.
bool Replay::run_earliest_warp() {
  Warp* earliest = nullptr;
  bool has_released = false;
  for (Block& block : spaces_.blocks) {
    bool is_held_at_barriers = true;
    for (Warp& warp : block.warps) {
      const bool can_run = warp.paths.choose();
      if (can_run && (!earliest || warp.now < earliest->now)) earliest = &warp;
      is_held_at_barriers = is_held_at_barriers && !can_run && !warp.paths.any_sleeps();
    }
    if (is_held_at_barriers && block.barriers.release_all(block.warps)) has_released = true;
  }
  if (earliest && !has_released) take_turn(*earliest);
  return earliest || has_released;
}

// This function is called when no warp can run. A wait for an mbarrier then fails, as it does on a
// GPU after a while, and the program may go on to something else. The result is false if all warps
// have ended.
bool Replay::end_sleep() {
  // Warps that time out this often, while no phase ends, will never get any further.
  constexpr int kMostTimeOuts = 10'000;
  bool any_sleeps = false;
  for (const Block& block : spaces_.blocks) {
    for (const Warp& warp : block.warps) any_sleeps = any_sleeps || warp.paths.any_sleeps();
  }
  if (!any_sleeps || try_to_open_cluster_barrier(spaces_)) return any_sleeps;

  if (std::exchange(phases_at_time_out_, spaces_.phases_ended) != spaces_.phases_ended)
    time_outs_ = 0;
  if (++time_outs_ > kMostTimeOuts) throw CannotReplay("its warps wait for one another for ever");
  for (Block& block : spaces_.blocks) {
    for (Warp& warp : block.warps) warp.has_timed_out = warp.paths.any_sleeps();
    block.wake_warps();
  }
  return true;
}

}  // namespace course::sim::sass
