#pragma once

// This file declares a legal launch, and the function that takes it through its phases.
// launch_api.cpp makes the Launch, and launch.cpp describes the phases.

#include <driver_types.h>

#include "common/simulator/checks/unfinished_kernel.hpp"
#include "common/simulator/estimate/l2_contents.hpp"
#include "common/simulator/memory/arrays.hpp"
#include "common/simulator/memory/footprint.hpp"
#include "common/simulator/memory/launch_shape.hpp"
#include "common/simulator/runtime/host_signals.hpp"
#include "common/simulator/runtime/modules.hpp"
#include "common/simulator/runtime/parent_accesses.hpp"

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
  HostSignals host_signals = {};
  DependentsStart dependents_start = {};
  // The kernel has launched these. They have not run yet.
  std::vector<ptx::ChildLaunch> children = {};
  // FamilyMember explains these two.
  bool may_synchronise = false;
  std::shared_ptr<const ParentAccesses> parent_accesses = {};
};

// This function runs the phases that the current Recording asks for, and adds the launch to the
// Recording's report.
LaunchResult run_launch(const Launch& launch);

}  // namespace course::sim
