// This file defines the calls that instantiate and launch a graph. A graph runs its nodes in
// streams of its own, which wait for one another along the edges and nowhere else. So the
// StreamOrder finds a missing edge as it finds any missing wait.

#include <algorithm>

#include "common/simulator/runtime/dependent_launches.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"

using namespace course::sim;

// An executable graph is a copy of the graph. Its constructor puts the nodes in topological order,
// and gives each node a stream.
struct CUgraphExec_st : CUgraph_st {
  explicit CUgraphExec_st(const CUgraph_st& graph) : CUgraph_st(graph), streams(nodes.size()) {
    Nodes continued;  // A chain of nodes shares a stream.
    for (bool found = true; std::exchange(found, false);) {
      for (const CUgraphNode_st& node : nodes) {
        const auto is_placed = [&](std::size_t number) { return streams[number] != nullptr; };
        if (is_placed(node.number) || !std::ranges::all_of(node.after, is_placed)) continue;
        const auto predecessor = std::ranges::find_if(
            node.after, [&](std::size_t n) { return continued.insert(n).second; });
        streams[node.number] = predecessor == node.after.end()
                                   ? StreamOrder::instance().create_stream(false)
                                   : streams[*predecessor];
        streams[node.number]->is_of_graph = found = true;
        order.push_back(node.number);
        for (const auto& [earlier, edge] : node.programmatic_edges) overlapped.insert(earlier);
      }
    }
  }

  cudaError_t run(cudaStream_t stream) {
    StreamOrder& stream_order = StreamOrder::instance();
    finished.include(stream_order.next_in(stream));  // The graph also waits for its own last run.
    forget_latest_kernel(stream);
    for (cudaStream_t own : streams) forget_latest_kernel(own);
    std::vector<StreamProgress> done(nodes.size());
    std::vector<std::vector<UnfinishedKernel>> unfinished(nodes.size());
    for (const std::size_t number : order) {
      StreamProgress& progress = stream_order.next_in(streams[number]);
      progress.include(finished);
      for (const std::size_t earlier : nodes[number].after) progress.include(done[earlier]);
      if (nodes[number].is_enabled) {
        if (!nodes[number].programmatic_edges.empty()) start_early(nodes[number], done, unfinished);
        if (const cudaError_t error = nodes[number].work.task(streams[number])) return error;
        if (overlapped.contains(number)) unfinished[number] = latest_kernels(streams[number]);
      }
      done[number] = progress;
    }
    for (const StreamProgress& progress : done) finished.include(progress);
    stream_order.next_in(stream).include(finished);
    return known_sticky_error();
  }

  void start_early(const CUgraphNode_st& node, std::span<const StreamProgress> done,
                   std::span<const std::vector<UnfinishedKernel>> unfinished) {
    std::vector<Predecessor> predecessors;
    for (const std::size_t earlier : node.after) {
      predecessors.push_back({&done[earlier], {}});
      if (node.programmatic_edges.contains(earlier))
        predecessors.back().unfinished = unfinished[earlier];
    }
    start_early_after(streams[node.number], predecessors);
  }

  std::vector<cudaStream_t> streams;  // The index is the node's number.
  std::vector<std::size_t> order;     // If the graph has a cycle, some nodes are missing here.
  Nodes overlapped;                   // A programmatic edge starts at each of these nodes.
  StreamProgress finished;
  unsigned long long flags = 0;
};

// The result is the executable graph's copy of the node, or null.
static CUgraphNode_st* copy_of_node(cudaGraphExec_t runnable, cudaGraphNode_t node) {
  if (!runnable || !node || node->number >= runnable->nodes.size()) return nullptr;
  return &runnable->nodes[node->number];
}

NodeWork course::sim::child_graph_node(const CUgraph_st& graph) {
  return {cudaGraphNodeTypeGraph, [inner = std::make_shared<CUgraphExec_st>(graph)](
                                      cudaStream_t stream) { return inner->run(stream); }};
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                 unsigned long long flags) {
  const ApiLock lock;
  if (write_result(runnable, nullptr) || !graph) return fail(cudaErrorInvalidValue);
  if (flags & cudaGraphInstantiateFlagDeviceLaunch)
    return refuse_unsupported("a graph that a kernel launches", host_caller());
  auto made = std::make_unique<CUgraphExec_st>(*graph);
  if (made->order.size() < made->nodes.size()) return fail(cudaErrorInvalidValue);
  made->flags = flags;
  if (Schedule* schedule = current_schedule())
    schedule->instantiate_graph(host_caller(), made->nodes.size());
  return write_result(runnable, made.release());
}
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(runnable, graph, flags);
}
cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* options) {
  if (!options) return fail(cudaErrorInvalidValue);
  const cudaError_t error = cudaGraphInstantiate(runnable, graph, options->flags);
  options->errNode_out = nullptr;
  options->result_out = error ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
  return error;
}
cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t runnable, unsigned long long* flags) {
  return runnable ? write_result(flags, runnable->flags) : fail(cudaErrorInvalidValue);
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
  if (!runnable) return fail(cudaErrorInvalidValue);
  delete runnable;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  const ApiLock lock;
  if (!runnable) return fail(cudaErrorInvalidValue);
  if (is_capturing(stream)) return fail(cudaErrorStreamCaptureUnsupported);
  return enqueue(stream, host_caller(), [=](cudaStream_t own) {
    if (Schedule* schedule = current_schedule()) schedule->launch_graph(call_in(own, 0));
    return runnable->run(own);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t runnable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  const ApiLock lock;
  if (!runnable || !graph || !outcome) return fail(cudaErrorInvalidValue);
  const auto differ_in = [&](auto feature) {
    return !std::ranges::equal(runnable->nodes, graph->nodes, {}, feature, feature);
  };
  *outcome = {};
  if (differ_in(&CUgraphNode_st::after) || differ_in(&CUgraphNode_st::programmatic_edges)) {
    outcome->result = cudaGraphExecUpdateErrorTopologyChanged;
  } else if (differ_in([](const CUgraphNode_st& node) { return node.work.type; })) {
    outcome->result = cudaGraphExecUpdateErrorNodeTypeChanged;
  }
  if (outcome->result != cudaGraphExecUpdateSuccess) return fail(cudaErrorGraphExecUpdateFailure);
  for (CUgraphNode_st& node : runnable->nodes) node.work = graph->nodes[node.number].work;
  return cudaSuccess;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return cudaGraphKernelNodeSetParams(copy_of_node(runnable, node), launch);
}
cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* copy) {
  return cudaGraphMemcpyNodeSetParams(copy_of_node(runnable, node), copy);
}
cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                               void* to, const void* from, std::size_t bytes,
                                               cudaMemcpyKind kind) {
  return cudaGraphMemcpyNodeSetParams1D(copy_of_node(runnable, node), to, from, bytes, kind);
}
cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                             const cudaMemsetParams* fill) {
  return cudaGraphMemsetNodeSetParams(copy_of_node(runnable, node), fill);
}
cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* call) {
  return cudaGraphHostNodeSetParams(copy_of_node(runnable, node), call);
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                    unsigned is_enabled) {
  CUgraphNode_st* own = copy_of_node(runnable, node);
  return own ? write_result(&own->is_enabled, is_enabled != 0) : fail(cudaErrorInvalidValue);
}
cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t runnable, cudaGraphNode_t node,
                                    unsigned* is_enabled) {
  const CUgraphNode_st* own = copy_of_node(runnable, node);
  return own ? write_result(is_enabled, own->is_enabled) : fail(cudaErrorInvalidValue);
}
