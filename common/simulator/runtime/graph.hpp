#pragma once

// This file declares CUDA graphs, and stream capture, which turns a stream's work into a graph.
// Every launch and copy passes through enqueue(), which either does the work or captures it.

#include <driver_types.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

// A Task is one launch, copy or similar operation. Calling it does the work at once, as part of the
// given stream.
using Task = std::function<cudaError_t(cudaStream_t)>;
using Nodes = std::set<std::size_t>;  // The set holds the nodes' numbers in their graph.

// An edge is *programmatic* if it leaves its kernel by another port than the kernel's end. The next
// kernel may then start early. The fields are those of cudaGraphEdgeData, which CUDA 12.0 lacks.
struct ProgrammaticEdge {
  unsigned char from_port, type;

  bool operator==(const ProgrammaticEdge&) const = default;
};
using ProgrammaticEdges = std::map<std::size_t, ProgrammaticEdge>;  // The key is where it starts.

// A NodeWork says what a node does. If it has no task, the node could not be made, and `error` says
// why.
struct NodeWork {
  cudaGraphNodeType type;
  Task task;
  cudaError_t error = cudaErrorInvalidValue;

  // A kernel node keeps these for cudaGraphKernelNodeGetParams. They own the arguments that they
  // point to.
  std::shared_ptr<const cudaKernelNodeParams> launch = {};
};

}  // namespace course::sim

struct CUgraph_st;

struct CUgraphNode_st {
  CUgraph_st* graph;
  std::size_t number;
  course::sim::NodeWork work;
  course::sim::Nodes after;                                // The node depends on these nodes.
  course::sim::ProgrammaticEdges programmatic_edges = {};  // These come from some of those nodes.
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

// If the stream was never created or has been destroyed, this function reports that and returns an
// error.
cudaError_t check_stream(cudaStream_t stream, Code code);

bool is_capturing(cudaStream_t stream);

// These functions do the work, or add it to the graph that the stream is capturing. A bare Task
// counts as a kernel node.
cudaError_t enqueue(cudaStream_t stream, Code code, const NodeWork& work);
cudaError_t enqueue(cudaStream_t stream, Code code, const Task& task);

// During a capture, the host may not wait for the captured work. Unless the capture is relaxed, the
// host may not allocate either. Each function reports such a call, and then returns an error.
cudaError_t check_wait_for(cudaStream_t stream, Code code);
cudaError_t check_wait_for_device(Code code);
cudaError_t check_allocation(Code code);

// A CapturePoint is the place in a graph at which an event was recorded during a capture.
struct Capture;
struct CapturePoint {
  std::weak_ptr<Capture> capture;
  Nodes after;
};
CapturePoint capture_point(cudaStream_t stream);
cudaError_t join_capture(cudaStream_t stream, const CapturePoint& point, Code code);

// Each function makes one kind of node, and is defined in the file for that kind of work.
NodeWork kernel_node(const cudaKernelNodeParams& launch, Code code);
NodeWork memcpy_node(const cudaMemcpy3DParms& copy, Code code);
NodeWork memset_node(const cudaMemsetParams& fill, Code code);
NodeWork host_node(const cudaHostNodeParams& call);
NodeWork event_record_node(cudaEvent_t event);
NodeWork event_wait_node(cudaEvent_t event);
NodeWork child_graph_node(const CUgraph_st& graph);

inline NodeWork empty_node(cudaGraphNodeType type) {
  return {type, [](cudaStream_t) { return cudaSuccess; }};
}

}  // namespace course::sim
