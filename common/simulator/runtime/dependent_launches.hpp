#pragma once

// This file keeps track of the kernels that a programmatic dependent launch may overlap. Such a
// launch may start before the previous kernel of its stream has finished.

#include "common/simulator/runtime/launch.hpp"
#include "common/simulator/runtime/stream_order.hpp"

namespace course::sim {

// The result lists the kernels that may still run when `launch` starts as the stream's next work.
std::vector<UnfinishedKernel> kernels_overlapped_by(const Launch& launch, cudaStream_t stream);

// Call this function after the launch has been submitted to the StreamOrder.
void note_latest_kernel(cudaStream_t stream, const Launch& launch,
                        const std::vector<Footprint>& footprints, const DependentsStart& start);

// If the stream's latest work is a kernel, the result has it and those that it lets its dependents
// overlap.
std::vector<UnfinishedKernel> latest_kernels(cudaStream_t stream);

// A Predecessor is a node of a graph that has an edge to the next kernel.
struct Predecessor {
  const StreamProgress* done;
  // These are its latest_kernels() if the edge is programmatic. An ordinary edge has none.
  std::span<const UnfinishedKernel> unfinished;
};

// After this call, the stream's next launch overlaps what those edges allow, whatever its
// attributes.
void start_early_after(cudaStream_t stream, std::span<const Predecessor> predecessors);

// After this call, the stream's next launch overlaps nothing. That is so at the start of a graph.
void forget_latest_kernel(cudaStream_t stream);

}  // namespace course::sim
