#pragma once

// This file explains why a launch takes as long as it does, and suggests remedies.

#include <map>

#include "common/simulator/estimate/model.hpp"

namespace course::sim {

using UsageByLine = std::map<SourceLine, Usage>;

// Symptoms holds all the figures from which the advice is worked out.
struct Symptoms {
  const Gpu& gpu;
  const LaunchCounters& launch;
  const Workload& workload;
  const Timing& timing;
  const UsageByLine& lines;                // This is the average block's work at each line.
  const std::map<Limiter, Floor>& places;  // Each floor has the line that adds most to it.
  const Floor& divisions;                  // This has the line with the most integer divisions.
  // On average, warps ask this often for each byte of global memory that they load.
  double loads_of_each_byte;
  double flops;  // This counts the whole launch.
};

// This function says why the highest floor is so high. Then it works out the time with each cause
// of slowness removed, and lists the remedies that would gain most.
void advise(Estimate& estimate, const Symptoms& symptoms);

}  // namespace course::sim
