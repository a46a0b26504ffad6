#pragma once

// A block's sixteen barriers. __syncthreads() is number 0, and waits for all threads that are left.
// The others come from `bar.sync` and `bar.arrive`, which may name fewer threads.

#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {

class Barriers {
 public:
  void reset() { barriers_ = {}; }
  void arrive(const Execution& x, Mask lanes, std::vector<Warp>& warps);

  // For when no warp can run. Returns false if all have ended.
  bool release_all(std::vector<Warp>& warps);

  // What the latest barrier that took a vote has found.
  int votes = 0;
  bool vote_holds = false;

 private:
  struct Barrier {
    int expected = 0;  // Threads. 0 means all.
    int arrived = 0, votes = 0;
    Delay latest;
    const Instruction* instruction = nullptr;
  };

  void release(int number, std::vector<Warp>& warps);

  std::array<Barrier, 16> barriers_;
};

}  // namespace course::sim::sass
