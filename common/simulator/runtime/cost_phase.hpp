#pragma once

// The phase of a launch in which its machine code is replayed, for counters and an estimate. What
// the replay stores is undone. If the code cannot be replayed, `counters.not_replayed` says why.

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/estimate/l2_contents.hpp"
#include "common/simulator/runtime/launch.hpp"
#include "common/simulator/runtime/recording.hpp"

namespace course::sim {

// Its name, shape, resources and occupancy, with nothing counted yet.
LaunchCounters describe_launch(const Launch& launch, const Gpu& gpu);

// Counts every block.
LaunchCounters count_launch(const Launch& launch, const Arrays& arrays, const Recording& recording);

struct EstimatedLaunch {
  LaunchCounters counters;
  double instructions = 0;      // Of whole warps, in all blocks. 0 if there is no estimate.
  bool reads_global = true;     // If not, the kernel is making up the program's data.
  bool depends_on_data = true;  // Whether values in memory decide an address or a branch.
  std::optional<SourceLine> stray_access = {};  // Where the replay left an array of global memory.
  std::vector<Flow> flows = {};                 // It is empty if there is no estimate.
};

// What the recording's launches and copies have left in L2.
L2Contents& l2_contents_of(const Recording& recording);

// Counts a sample of the blocks. A launch like an earlier one of the recording gets the same
// answer.
EstimatedLaunch estimate_launch(const Launch& launch, const Arrays& arrays,
                                const Recording& recording);

// For Recording::kReplay: the stores stay.
LaunchCounters run_machine_code(const Launch& launch, const Arrays& arrays,
                                const Recording& recording);

}  // namespace course::sim
