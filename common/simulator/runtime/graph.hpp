#pragma once

// Graphs, and the capture that makes one from a stream's work.

#include <driver_types.h>

#include <deque>
#include <functional>
#include <memory>
#include <set>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

// A launch, a copy or the like. It is done at once, as work of the stream that it is given.
using Task = std::function<cudaError_t(cudaStream_t)>;
using Nodes = std::set<std::size_t>;  // By their numbers in a graph.

// What a node does. One with no task could not be made, and `error` says why.
struct NodeWork {
  cudaGraphNodeType type;
  Task task;
  cudaError_t error = cudaErrorInvalidValue;

  // Of a kernel node, for cudaGraphKernelNodeGetParams. The pointers in it own what they point to.
  std::shared_ptr<const cudaKernelNodeParams> launch = {};
};

}  // namespace course::sim

struct CUgraph_st;

struct CUgraphNode_st {
  CUgraph_st* graph;
  std::size_t number;
  course::sim::NodeWork work;
  course::sim::Nodes after;
  bool is_enabled = true;
};

struct CUgraph_st {
  CUgraph_st() = default;
  CUgraph_st(const CUgraph_st& other) : nodes(other.nodes) {
    for (CUgraphNode_st& node : nodes) node.graph = this;
  }
  CUgraph_st& operator=(const CUgraph_st&) = delete;

  CUgraphNode_st& add(course::sim::NodeWork work, course::sim::Nodes after) {
    nodes.push_back({this, nodes.size(), std::move(work), std::move(after)});
    return nodes.back();
  }

  std::deque<CUgraphNode_st> nodes;
};

namespace course::sim {

// Reports a handle that is no stream, or is one no longer, and then returns an error.
cudaError_t check_stream(cudaStream_t stream, Code code);

bool is_capturing(cudaStream_t stream);

// Does the work, or makes it a node of the graph that the stream is capturing. A bare task counts
// as a kernel.
cudaError_t enqueue(cudaStream_t stream, Code code, const NodeWork& work);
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

// Each kind of work, from the file that does it.
NodeWork launching(const cudaKernelNodeParams& launch, Code code);
NodeWork copying(const cudaMemcpy3DParms& copy, Code code);
NodeWork filling(const cudaMemsetParams& fill, Code code);
NodeWork calling(const cudaHostNodeParams& call);
NodeWork recording_event(cudaEvent_t event);
NodeWork awaiting_event(cudaEvent_t event);
NodeWork running_graph(const CUgraph_st& graph);

inline NodeWork doing_nothing(cudaGraphNodeType type) {
  return {type, [](cudaStream_t) { return cudaSuccess; }};
}

}  // namespace course::sim
