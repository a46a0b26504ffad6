#pragma once

// This file is the phase of a launch that gives its counters and its estimate. The phase replays
// the machine code, and then undoes the stores. If the code cannot be replayed,
// `counters.not_replayed` says why.

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/estimate/l2_contents.hpp"
#include "common/simulator/runtime/launch.hpp"
#include "common/simulator/runtime/recording.hpp"

namespace course::sim {

// The result has the launch's name, shape, resources and occupancy. Nothing is counted yet.
LaunchCounters describe_launch(const Launch& launch, const Gpu& gpu);

// This function replays and counts every block.
LaunchCounters count_launch(const Launch& launch, const Arrays& arrays, const Recording& recording);

struct EstimatedLaunch {
  LaunchCounters counters;
  double instructions = 0;   // All warps run this many together. It is 0 if there is no estimate.
  bool reads_global = true;  // A kernel that reads nothing is generating the program's data.
  bool depends_on_data = true;  // This is true if loaded values decide an address or a branch.
  // At this line, the replay went outside an array of global memory.
  std::optional<SourceLine> out_of_bounds_at = {};
  std::vector<Flow> flows = {};  // The list is empty if there is no estimate.
};

// The result holds what the recording's launches and copies have left in L2.
L2Contents& l2_contents_of(const Recording& recording);

// This function replays only a sample of the blocks. A launch that is like an earlier one of the
// recording reuses that launch's sample.
EstimatedLaunch estimate_launch(const Launch& launch, const Arrays& arrays,
                                const Recording& recording);

// This function serves Recording::kReplay. It replays every block, and keeps the stores.
LaunchCounters run_machine_code(const Launch& launch, const Arrays& arrays,
                                const Recording& recording);

}  // namespace course::sim
