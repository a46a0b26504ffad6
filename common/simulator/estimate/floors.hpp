#pragma once

// From what a sample of blocks asked of the GPU to the time of the whole launch. docs/estimate.md
// walks through it.

#include "common/simulator/estimate/sample.hpp"
#include "common/simulator/estimate/tally.hpp"

namespace course::sim {

struct Evidence {
  Sample spread;  // Whole blocks, from all over the grid.
  Sample wave;    // The beginnings of blocks that run at the same time. It may be empty.
  Names names;
};

// `launch` has its counters, resources and occupancy.
Estimate estimate(const Gpu& gpu, const LaunchCounters& launch, unsigned threads,
                  const Evidence& evidence);

}  // namespace course::sim
