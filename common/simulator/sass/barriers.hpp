#pragma once

// This file models a block's sixteen barriers. __syncthreads() uses barrier 0, and waits for all
// threads that have not ended. `bar.sync` and `bar.arrive` can use the others, and may name fewer
// threads.

#include "common/simulator/sass/execution.hpp"

namespace course::sim::sass {

class Barriers {
 public:
  void reset() { barriers_ = {}; }
  void arrive(const Execution& x, Mask lanes, std::vector<Warp>& warps);

  // Call this function when no warp can run. It returns false if all warps have ended.
  bool release_all(std::vector<Warp>& warps);

  // These hold the outcome of the latest barrier with a vote, such as __syncthreads_count().
  int votes = 0;
  bool vote_holds = false;

 private:
  struct Barrier {
    int expected = 0;  // The barrier waits for this many threads. 0 means all of them.
    int arrived = 0, votes = 0;
    Delay latest;
    const Instruction* instruction = nullptr;
  };

  void release(int number, std::vector<Warp>& warps);

  std::array<Barrier, 16> barriers_;
};

}  // namespace course::sim::sass
