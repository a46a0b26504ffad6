#pragma once

// This file decides the size of a launch's thread block clusters, and checks that size against the
// GPU's limits.

#include "common/simulator/runtime/limits.hpp"

namespace course::sim {

// The shape has the grid, the block and the shared memory. It has a cluster if an attribute gives
// one.
LaunchShape shape_of(const cudaLaunchConfig_t& config);

// If the launch gives no cluster size, this function takes it from the kernel's declaration or
// attributes.
LaunchShape with_kernels_cluster(LaunchShape shape, const Kernel& kernel);

std::optional<Violation> check_cluster(const Kernel& kernel, const LaunchShape& shape,
                                       const Gpu& gpu);

bool has_clusters(const Gpu& gpu);
unsigned largest_cluster(const Kernel& kernel, const Gpu& gpu);
// This many clusters fit on the whole GPU at once.
int resident_clusters(const Kernel& kernel, const LaunchShape& shape, const Gpu& gpu);

}  // namespace course::sim
