// A graph runs its nodes in streams of its own, which wait for one another along the edges and
// nowhere else. So the timeline finds a missing edge as it finds any missing wait.

#include <algorithm>

#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/kept_call.hpp"
#include "common/simulator/runtime/timeline.hpp"

using namespace course::sim;

struct CUgraphExec_st : CUgraph_st {
  explicit CUgraphExec_st(const CUgraph_st& graph) : CUgraph_st(graph), streams(nodes.size()) {
    Nodes continued;  // A chain of nodes shares a stream.
    for (bool found = true; std::exchange(found, false);) {
      for (const CUgraphNode_st& node : nodes) {
        const auto is_placed = [&](std::size_t number) { return streams[number] != nullptr; };
        if (is_placed(node.number) || !std::ranges::all_of(node.after, is_placed)) continue;
        const auto tip = std::ranges::find_if(
            node.after, [&](std::size_t n) { return continued.insert(n).second; });
        streams[node.number] =
            tip == node.after.end() ? Timeline::instance().create_stream(false) : streams[*tip];
        streams[node.number]->is_of_graph = found = true;
        order.push_back(node.number);
      }
    }
  }

  cudaError_t run(cudaStream_t stream) {
    Timeline& timeline = Timeline::instance();
    finished.include(timeline.next_in(stream));  // It follows its own last run too.
    std::vector<Milestone> done(nodes.size());
    for (const std::size_t number : order) {
      Milestone& progress = timeline.next_in(streams[number]);
      progress.include(finished);
      for (const std::size_t earlier : nodes[number].after) progress.include(done[earlier]);
      if (const cudaError_t error = nodes[number].task(streams[number])) return error;
      done[number] = progress;
    }
    for (const Milestone& progress : done) finished.include(progress);
    timeline.next_in(stream).include(finished);
    return known_fault();
  }

  std::vector<cudaStream_t> streams;  // For each node.
  std::vector<std::size_t> order;     // Shorter than the nodes, if they have a cycle.
  Milestone finished;
};

static cudaError_t add_node(COURSE_SIM_NODE, Task task) {
  if (!graph || !task || std::find(after, after + count, nullptr) != after + count)
    return fail(cudaErrorInvalidValue);
  CUgraphNode_st added{graph->nodes.size(), std::move(task), {}};
  for (std::size_t i = 0; i < count; ++i) added.after.insert(after[i]->number);
  *node = &graph->nodes.emplace_back(std::move(added));
  return cudaSuccess;
}

static cudaError_t set_task(CUgraphNode_st& node, Task task) {
  if (!task) return fail(cudaErrorInvalidDeviceFunction);
  node.task = std::move(task);
  return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  *graph = new CUgraph_st;
  return cudaSuccess;
}
cudaError_t cudaGraphAddEmptyNode(COURSE_SIM_NODE) {
  return add_node(node, graph, after, count, [](cudaStream_t) { return cudaSuccess; });
}
cudaError_t cudaGraphAddKernelNode(COURSE_SIM_NODE, const cudaKernelNodeParams* launch) {
  return add_node(node, graph, after, count, untyped_launch(*launch, COURSE_CALLER));
}
cudaError_t cudaGraphAddMemcpyNode(COURSE_SIM_NODE, const cudaMemcpy3DParms* copy) {
  return add_node(node, graph, after, count, copying(*copy, COURSE_CALLER));
}
cudaError_t cudaGraphAddMemcpyNode1D(COURSE_SIM_NODE, void* to, const void* from, std::size_t bytes,
                                     cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy{nullptr,       {},  {const_cast<void*>(from), bytes, bytes, 1},
                               nullptr,       {},  {to, bytes, bytes, 1},
                               {bytes, 1, 1}, kind};
  return add_node(node, graph, after, count, copying(copy, COURSE_CALLER));
}
cudaError_t cudaGraphAddMemsetNode(COURSE_SIM_NODE, const cudaMemsetParams* fill) {
  return add_node(node, graph, after, count, filling(*fill, COURSE_CALLER));
}
cudaError_t cudaGraphAddHostNode(COURSE_SIM_NODE, const cudaHostNodeParams* call) {
  return add_node(node, graph, after, count, [call = *call](cudaStream_t stream) {
    return cudaLaunchHostFunc(stream, call.fn, call.userData);
  });
}
cudaError_t cudaGraphAddChildGraphNode(COURSE_SIM_NODE, cudaGraph_t child) {
  return add_node(
      node, graph, after, count,
      [inner = CUgraphExec_st(*child)](cudaStream_t stream) mutable { return inner.run(stream); });
}
cudaError_t cudaGraphAddDependencies(cudaGraph_t /*graph*/, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*details*/, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) to[i]->after.insert(from[i]->number);
  return cudaSuccess;
}
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  return set_task(*node, untyped_launch(*launch, COURSE_CALLER));
}
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  if (!graph) return fail(cudaErrorInvalidValue);
  for (std::size_t i = 0; nodes && i < *count; ++i)
    nodes[i] = i < graph->nodes.size() ? &graph->nodes[i] : nullptr;
  *count = nodes ? std::min(*count, graph->nodes.size()) : graph->nodes.size();
  return cudaSuccess;
}
cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  if (!graph) return fail(cudaErrorInvalidValue);
  *clone = new CUgraph_st(*graph);
  return cudaSuccess;
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  auto made = graph ? std::make_unique<CUgraphExec_st>(*graph) : nullptr;
  *runnable = made && made->order.size() == made->nodes.size() ? made.release() : nullptr;
  return *runnable ? cudaSuccess : fail(cudaErrorInvalidValue);
}
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                 cudaGraphNode_t* /*culprit*/, char* /*log*/,
                                 std::size_t /*log_bytes*/) {
  return cudaGraphInstantiate(runnable, graph);
}
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(runnable, graph, flags);
}
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t runnable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  *outcome = {};
  return cudaGraphExecUpdate(runnable, graph, nullptr, &outcome->result);
}
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t runnable, cudaGraph_t graph,
                                cudaGraphNode_t* /*culprit*/, cudaGraphExecUpdateResult* outcome) {
  *outcome = cudaGraphExecUpdateErrorTopologyChanged;
  if (!runnable || !graph) return fail(cudaErrorInvalidValue);
  if (!std::ranges::equal(runnable->nodes, graph->nodes, {}, &CUgraphNode_st::after,
                          &CUgraphNode_st::after))
    return fail(cudaErrorGraphExecUpdateFailure);
  runnable->nodes = graph->nodes;
  *outcome = cudaGraphExecUpdateSuccess;
  return cudaSuccess;
}
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return set_task(runnable->nodes.at(node->number), untyped_launch(*launch, COURSE_CALLER));
}
cudaError_t cudaGraphUpload(cudaGraphExec_t runnable, cudaStream_t /*stream*/) {
  return runnable ? cudaSuccess : fail(cudaErrorInvalidValue);
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  if (!runnable) return fail(cudaErrorInvalidValue);
  if (is_capturing(stream)) return fail(cudaErrorStreamCaptureUnsupported);
  return enqueue(stream, COURSE_CALLER, [=](cudaStream_t own) { return runnable->run(own); });
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
  delete runnable;
  return cudaSuccess;
}
