#pragma once

// From what a sample of blocks asked of the GPU to the time of the whole launch. docs/estimate.md
// walks through it.

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/estimate/names.hpp"
#include "common/simulator/estimate/sample.hpp"

namespace course::sim {

struct Evidence {
  Sample spread;  // Whole blocks, from all over the grid.
  Sample wave;    // The beginnings of blocks that run at the same time. It may be empty.
  Names names;

  // Some samples have only blocks from the start of the work, and so do not show how far the others
  // reach into the arrays. Only then is this set. It gives an array's size.
  std::function<std::size_t(std::uint64_t)> array_bytes = {};
};

// `launch` has its counters, resources and occupancy.
Estimate estimate(const Gpu& gpu, const LaunchCounters& launch, unsigned threads,
                  const Evidence& evidence);

}  // namespace course::sim
