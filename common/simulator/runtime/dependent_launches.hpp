#pragma once

// This file keeps track of the kernels that a programmatic dependent launch may overlap.

#include "common/simulator/runtime/launch.hpp"

namespace course::sim {

// These kernels may still run when the launch starts, if it is the next work in that stream.
std::vector<UnfinishedKernel> kernels_overlapped_by(const Launch& launch, cudaStream_t stream);

// Call this once the launch has been submitted to the Timeline.
void note_latest_kernel(cudaStream_t stream, const Launch& launch,
                        const std::vector<Footprint>& footprints, const DependentsStart& start);

// The stream's next launch overlaps nothing, as at the start of a graph.
void forget_latest_kernel(cudaStream_t stream);

}  // namespace course::sim
