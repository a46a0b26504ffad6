#pragma once

// This file tracks what launches leave in L2. That decides how many of a launch's bytes come from
// DRAM or go there.

#include <deque>
#include <vector>

#include "common/simulator/estimate/model.hpp"
#include "common/simulator/memory/region.hpp"

namespace course::sim {

// A Flow is what a whole launch loads from one array, or stores to it. All sizes are in bytes.
struct Flow {
  bool stores;
  double asked;    // The warps ask for this much.
  double fetched;  // DRAM would move this much if L2 kept nothing from one wave to the next.
  Address start;   // The start is 0 for local memory, which no later launch reads.
  double extent;   // This is the distance from the first byte to the last.
};

class L2Contents {
 public:
  explicit L2Contents(const Gpu& gpu) : gpu_(&gpu) {}  // L2 starts empty.

  // This function returns the launch's DRAM traffic, and remembers what the launch leaves in L2.
  Traffic run_launch(const std::vector<Flow>& flows);

 private:
  struct Held {
    Address start, end;
    double density;  // This share of the range's bytes is in L2.
    bool is_stored;
  };

  double bytes_held(const Flow& flow, bool only_stored) const;
  void keep(const Flow& flow, double capacity);

  const Gpu* gpu_;
  std::deque<Held> held_;  // The newest range comes first. The ranges do not overlap.
  double unwritten_ = 0;   // These bytes have been stored, and have not yet gone to DRAM.
};

}  // namespace course::sim
