#pragma once

// This file declares a legal launch, and the function that takes it through its phases.
// launch_api.cpp makes the Launch, and launch.cpp describes the phases.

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
  std::vector<std::byte> parameters;  // The arguments lie as Kernel::parameters() says.
  Code code;                          // This stands for the host's line that made the launch.
  bool is_cooperative = false;        // All blocks of a cooperative launch run together.
  std::vector<UnfinishedKernel> overlapped = {};  // These may still run when the launch starts.
};

// The result lists the pointers among the arguments, with their names and types. It includes
// pointers inside structs.
std::vector<PointerArgument> pointer_arguments(const Launch& launch);

struct LaunchResult {
  cudaError_t error = cudaSuccess;         // This is set if the kernel failed.
  std::vector<Footprint> footprints = {};  // These cover the blocks that were checked.
  bool has_printed = false;
  std::vector<Flow> flows = {};  // These cover all blocks, if the launch has an estimate.
  // This is true if the kernel has volatile or relaxed accesses to memory that the host can use.
  bool signals_host = false;
  DependentsStart dependents_start = {};
  std::vector<Launch> children = {};  // The kernel has launched these. They have not run yet.
};

// This function runs the phases that the current Recording asks for, and adds the launch to the
// Recording's report.
LaunchResult run_launch(const Launch& launch);

}  // namespace course::sim
