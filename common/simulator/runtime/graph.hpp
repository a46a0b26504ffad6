#pragma once

// Graphs, and the capture that makes one from a stream's work.

#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <sim/runtime_api.hpp>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

using Task =
    std::function<cudaError_t(cudaStream_t)>;  // A launch, a copy or the like, done at once.
using Nodes = std::set<std::size_t>;           // By their numbers in a graph.

}  // namespace course::sim

struct CUgraphNode_st {
  std::size_t number;
  course::sim::Task task;
  course::sim::Nodes after;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};

namespace course::sim {

bool is_capturing(cudaStream_t stream);

// Does the task, or makes it a node of the graph that the stream is capturing.
cudaError_t enqueue(cudaStream_t stream, Code code, const Task& task);

// A capture allows no wait for it, and unless it is relaxed, no allocation. Each of these reports
// such a call, and then returns an error.
cudaError_t check_wait_for(cudaStream_t stream, Code code);
cudaError_t check_wait_for_device(Code code);
cudaError_t check_allocation(Code code);

// Where a captured event stands in its graph.
struct Capture;
struct CapturePoint {
  std::weak_ptr<Capture> capture;
  Nodes after;
};
CapturePoint capture_point(cudaStream_t stream);
cudaError_t join_capture(cudaStream_t stream, const CapturePoint& point, Code code);

// From copy_api.cpp, for the nodes that are added by hand.
Task copying(const cudaMemcpy3DParms& copy, Code code);
Task filling(const cudaMemsetParams& fill, Code code);

}  // namespace course::sim
