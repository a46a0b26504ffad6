#pragma once

#include <map>

#include "common/simulator/estimate/model.hpp"

namespace course::sim {

using UsageByLine = std::map<SourceLine, Usage>;

// All that the advice is worked out from.
struct Symptoms {
  const Gpu& gpu;
  const LaunchCounters& launch;
  const Workload& workload;
  const Timing& timing;
  const UsageByLine& lines;                // Of the average block.
  const std::map<Limiter, Floor>& places;  // The line that asks most of each floor.
  const Floor& divisions;     // Its line is the one with the most divisions of integers.
  double loads_of_each_byte;  // How often warps ask for a byte of global memory that is loaded.
  double flops;               // Of the whole launch.
};

// Says why the highest floor is so high. Then it works out the time with each cause of slowness
// removed, and lists the remedies that would gain most.
void advise(Estimate& estimate, const Symptoms& symptoms);

}  // namespace course::sim
