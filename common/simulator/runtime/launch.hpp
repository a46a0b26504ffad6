#pragma once

// A launch that has been found legal, and the phases that it goes through.

#include <driver_types.h>

#include "common/simulator/checks/unfinished_kernel.hpp"
#include "common/simulator/estimate/l2_contents.hpp"
#include "common/simulator/memory/arrays.hpp"
#include "common/simulator/memory/footprint.hpp"
#include "common/simulator/memory/launch_shape.hpp"
#include "common/simulator/runtime/modules.hpp"

namespace course::sim {

struct Launch {
  Kernel* kernel;
  LaunchShape shape;
  std::vector<std::byte> parameters;  // The arguments, laid out as Kernel::parameters() says.
  Code code;                          // The host's call.
  bool is_cooperative = false;        // Then all of its blocks are under way together.
  std::vector<UnfinishedKernel> overlapped = {};  // These may still run when it starts.
};

// The pointers among its arguments, also those inside structs, with their names and types.
std::vector<PointerArgument> pointer_arguments(const Launch& launch);

struct LaunchResult {
  cudaError_t error = cudaSuccess;         // If the kernel failed.
  std::vector<Footprint> footprints = {};  // Of the blocks that were checked.
  bool has_printed = false;
  std::vector<Flow> flows = {};  // Of all blocks, if the launch has an estimate.
  // Whether it has volatile or relaxed loads or stores in memory that the host can use.
  bool signals_host = false;
  DependentsStart dependents_start = {};
};

// Does all that the current Recording asks for, and adds the launch to its report.
LaunchResult run_launch(const Launch& launch);

}  // namespace course::sim
