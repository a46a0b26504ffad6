#pragma once

// A cluster has blocks that are under way together, reach one another's shared memory, and have a
// barrier in common. In most launches, each block is a cluster of its own.

#include "common/simulator/ptx/block.hpp"

namespace course::sim::ptx {

class Cluster {
 public:
  Cluster(const RunSettings& settings, unsigned first_slot);

  void start(std::uint64_t number);

  // This gives each warp a turn. It returns kRunning, kPolling or kFinished, or throws Failure.
  Block::Status run_round();

  std::uint64_t number() const { return number_; }
  std::uint64_t instructions() const;  // This counts them since it started.
  const std::deque<Block>& blocks() const { return blocks_; }
  Block& block(unsigned rank) { return blocks_[rank]; }

  // A warp calls this when it has done something that another may be waiting for.
  void note_progress() { has_progressed_ = true; }

  // This tells whether any warp has come to the cluster's barrier so far.
  bool uses_barrier = false;

 private:
  void update_barrier();
  [[noreturn]] void fail_in_deadlock();

  std::deque<Block> blocks_;  // They are indexed by their ranks.
  std::vector<Block*> unfinished_;
  std::uint64_t number_ = 0, completed_phases_ = 0;
  bool has_progressed_ = false;
  int idle_rounds_ = 0;
};

}  // namespace course::sim::ptx
