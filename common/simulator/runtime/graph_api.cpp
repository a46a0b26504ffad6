// This file defines the calls that build a graph node by node, and the calls that ask what is in a
// graph.

#include <algorithm>
#include <span>

#include "common/simulator/runtime/copies.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/memory_pools.hpp"

using namespace course::sim;

namespace {

cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                     std::size_t count, NodeWork work) {
  if (!work.task) return fail(work.error);
  if (!node || !graph || (count > 0 && !after)) return fail(cudaErrorInvalidValue);
  Nodes earlier;
  for (const CUgraphNode_st* other : std::span(after, count)) {
    if (!other || other->graph != graph) return fail(cudaErrorInvalidValue);
    earlier.insert(other->number);
  }
  return write_result(node, &graph->add(std::move(work), std::move(earlier)));
}

cudaError_t replace_work(cudaGraphNode_t node, NodeWork work) {
  if (!work.task) return fail(work.error);
  if (!node || node->work.type != work.type) return fail(cudaErrorInvalidValue);
  node->work = std::move(work);
  return cudaSuccess;
}

// With no array to fill, a program asks only how many nodes there are.
cudaError_t list_nodes(const std::vector<cudaGraphNode_t>& found, cudaGraphNode_t* nodes,
                       std::size_t* count) {
  if (!count || !nodes) return write_result(count, found.size());
  for (std::size_t i = 0; i < *count; ++i) nodes[i] = i < found.size() ? found[i] : nullptr;
  return write_result(count, std::min(*count, found.size()));
}

cudaError_t list_nodes_if(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count,
                          const std::function<bool(const CUgraphNode_st&)>& is_wanted) {
  if (!graph) return fail(cudaErrorInvalidValue);
  std::vector<cudaGraphNode_t> found;
  for (CUgraphNode_st& node : graph->nodes) {
    if (is_wanted(node)) found.push_back(&node);
  }
  return list_nodes(found, nodes, count);
}

// CUDA 13 gave the calls for edges one more parameter. Before that, those calls knew only ordinary
// edges, as if the parameter were null.
#if CUDART_VERSION >= 13000
#define COURSE_EDGE_DETAILS(qualifier) qualifier cudaGraphEdgeData *details,
using EdgeDetails = cudaGraphEdgeData;
#else
#define COURSE_EDGE_DETAILS(qualifier)
using EdgeDetails = ProgrammaticEdge;
constexpr EdgeDetails* details = nullptr;
#endif

EdgeDetails details_of_edge(const CUgraphNode_st& from, const CUgraphNode_st& to) {
  EdgeDetails found{};
  if (const auto edge = to.programmatic_edges.find(from.number);
      edge != to.programmatic_edges.end()) {
    found.from_port = edge->second.from_port;
    found.type = edge->second.type;
  }
  return found;
}

bool is_kernel_node(cudaGraphNode_t node) { return node->work.type == cudaGraphNodeTypeKernel; }

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  return graph ? write_result(graph, new CUgraph_st) : fail(cudaErrorInvalidValue);
}
cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return clone && graph ? write_result(clone, new CUgraph_st(*graph)) : fail(cudaErrorInvalidValue);
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  if (!graph) return fail(cudaErrorInvalidValue);
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, std::size_t count) {
  return add_node(node, graph, after, count, empty_node(cudaGraphNodeTypeEmpty));
}
cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, std::size_t count,
                                   const cudaKernelNodeParams* launch) {
  const ApiLock lock;
  return add_node(node, graph, after, count, kernel_node(*launch, host_caller()));
}
cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, std::size_t count,
                                   const cudaMemcpy3DParms* copy) {
  const ApiLock lock;
  return add_node(node, graph, after, count, memcpy_node(*copy, host_caller()));
}
cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, std::size_t count, void* to,
                                     const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy = box_of_bytes(to, from, bytes, kind);
  return cudaGraphAddMemcpyNode(node, graph, after, count, &copy);
}
cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, std::size_t count,
                                   const cudaMemsetParams* fill) {
  return add_node(node, graph, after, count, memset_node(*fill, host_caller()));
}
cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, std::size_t count,
                                 const cudaHostNodeParams* call) {
  return add_node(node, graph, after, count, host_node(*call));
}
cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, std::size_t count,
                                        cudaEvent_t event) {
  return add_node(node, graph, after, count, event_record_node(event));
}
cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, std::size_t count,
                                      cudaEvent_t event) {
  return add_node(node, graph, after, count, event_wait_node(event));
}
cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, std::size_t count,
                                       cudaGraph_t child) {
  const ApiLock lock;
  if (!child) return fail(cudaErrorInvalidValue);
  return add_node(node, graph, after, count, child_graph_node(*child));
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, std::size_t count,
                                     cudaMemAllocNodeParams* allocation) {
  const ApiLock lock;
  return add_node(node, graph, after, count,
                  mem_alloc_node(&allocation->dptr, allocation->bytesize, host_caller()));
}
cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, std::size_t count,
                                    void* pointer) {
  return add_node(node, graph, after, count, mem_free_node(pointer, host_caller()));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to,
                                     COURSE_EDGE_DETAILS(const) std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const EdgeDetails edge = details ? details[i] : EdgeDetails{};
    if (!from[i] || !to[i] || from[i]->graph != graph || to[i]->graph != graph ||
        (edge.type != 0 && !(is_kernel_node(from[i]) && is_kernel_node(to[i]))) ||
        !to[i]->after.insert(from[i]->number).second)
      return fail(cudaErrorInvalidValue);
    if (edge.from_port != 0)
      to[i]->programmatic_edges[from[i]->number] = {edge.from_port, edge.type};
  }
  return cudaSuccess;
}
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t /*graph*/, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to,
                                        COURSE_EDGE_DETAILS([[maybe_unused]] const)
                                            std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (!from[i] || !to[i] || !to[i]->after.erase(from[i]->number))
      return fail(cudaErrorInvalidValue);
    to[i]->programmatic_edges.erase(from[i]->number);
  }
  return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  const ApiLock lock;
  return replace_work(node, kernel_node(*launch, host_caller()));
}
cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy) {
  const ApiLock lock;
  return replace_work(node, memcpy_node(*copy, host_caller()));
}
cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           std::size_t bytes, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy = box_of_bytes(to, from, bytes, kind);
  return cudaGraphMemcpyNodeSetParams(node, &copy);
}
cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill) {
  return replace_work(node, memset_node(*fill, host_caller()));
}
cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* call) {
  return replace_work(node, host_node(*call));
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* launch) {
  if (!node || node->work.type != cudaGraphNodeTypeKernel) return fail(cudaErrorInvalidValue);
  if (node->work.launch) return write_result(launch, *node->work.launch);
  return refuse_unsupported("cudaGraphKernelNodeGetParams on a library's node", host_caller());
}
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return node ? write_result(type, node->work.type) : fail(cudaErrorInvalidValue);
}
cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* copy, cudaGraphNode_t node,
                                     cudaGraph_t clone) {
  if (!node || !clone || node->number >= clone->nodes.size()) return fail(cudaErrorInvalidValue);
  return write_result(copy, &clone->nodes[node->number]);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  return list_nodes_if(graph, nodes, count, [](const CUgraphNode_st&) { return true; });
}
cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  return list_nodes_if(graph, nodes, count,
                       [](const CUgraphNode_st& node) { return node.after.empty(); });
}
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         COURSE_EDGE_DETAILS() std::size_t* count) {
  const cudaError_t error = list_nodes_if(
      node ? node->graph : nullptr, nodes, count,
      [&](const CUgraphNode_st& other) { return node->after.contains(other.number); });
  for (std::size_t i = 0; !error && details && nodes && i < *count; ++i)
    details[i] = details_of_edge(*nodes[i], *node);
  return error;
}
cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           COURSE_EDGE_DETAILS() std::size_t* count) {
  const cudaError_t error = list_nodes_if(
      node ? node->graph : nullptr, nodes, count,
      [&](const CUgraphNode_st& other) { return other.after.contains(node->number); });
  for (std::size_t i = 0; !error && details && nodes && i < *count; ++i)
    details[i] = details_of_edge(*node, *nodes[i]);
  return error;
}
cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              COURSE_EDGE_DETAILS() std::size_t* count) {
  if (!graph || !count) return fail(cudaErrorInvalidValue);
  std::vector<cudaGraphNode_t> starts, ends;
  for (CUgraphNode_st& node : graph->nodes) {
    for (const std::size_t earlier : node.after) {
      starts.push_back(&graph->nodes[earlier]);
      ends.push_back(&node);
    }
  }
  std::size_t room = *count;
  for (std::size_t i = 0; details && to && i < std::min(room, ends.size()); ++i)
    details[i] = details_of_edge(*starts[i], *ends[i]);
  list_nodes(starts, from, &room);
  return list_nodes(ends, to, count);
}
