// This file implements stream capture. While a stream is captured, its work becomes the nodes of a
// graph, and its waits for events become the edges.

#include <algorithm>
#include <map>

#include "common/simulator/runtime/device.hpp"
#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/stream_order.hpp"

namespace course::sim {

struct Capture {
  cudaStream_t origin;
  cudaStreamCaptureMode mode;
  // For each stream in the capture, this has the nodes that its next node must follow.
  std::map<cudaStream_t, Nodes> dependencies;
  unsigned long long id;
  std::unique_ptr<CUgraph_st> graph = std::make_unique<CUgraph_st>();
  std::thread::id thread = std::this_thread::get_id();
  bool is_invalidated = false;
  // cudaStreamGetCaptureInfo returns a pointer into this list.
  std::vector<cudaGraphNode_t> listed_dependencies = {};
  // Some of a stream's dependencies may be programmatic.
  std::map<cudaStream_t, ProgrammaticEdges> programmatic_edges = {};

  // This function reports a mistake that makes the whole capture invalid.
  cudaError_t invalidate(cudaError_t error, Code code, std::string description, std::string hint) {
    is_invalidated = true;
    report_mistake(Fault::kBadCall, code, "a stream's capture is spoilt", std::move(description),
                   std::move(hint));
    return fail(error);
  }

  // This is true if some node does not come before the end of the stream that began the capture.
  bool has_unjoined_nodes() const {
    Nodes joined = dependencies.at(origin);
    for (std::size_t node = graph->nodes.size(); node-- > 0;) {
      if (!joined.contains(node)) return true;
      joined.insert(graph->nodes[node].after.begin(), graph->nodes[node].after.end());
    }
    return false;
  }
};

namespace {

constinit thread_local cudaStreamCaptureMode thread_capture_mode = cudaStreamCaptureModeGlobal;

// One stream may have several handles, such as null and cudaStreamPerThread.
cudaStream_t canonical(cudaStream_t stream) { return &StreamOrder::instance().stream(stream); }

auto& captures() {
  static auto& all = *new std::vector<std::shared_ptr<Capture>>;
  return all;
}

std::shared_ptr<Capture> capture_of(cudaStream_t stream) {
  for (const auto& capture : captures()) {
    if (capture->dependencies.contains(canonical(stream))) return capture;
  }
  return nullptr;
}

bool is_default(cudaStream_t stream) { return StreamOrder::instance().stream(stream).number == 0; }

cudaError_t check_default_stream(cudaStream_t stream, Code code) {
  for (const auto& capture : captures()) {
    if (is_default(stream) && StreamOrder::instance().stream(capture->origin).is_blocking)
      return capture->invalidate(
          cudaErrorStreamCaptureImplicit, code, "this uses the default stream",
          "name the captured stream in every launch, and use the Async calls.");
  }
  return cudaSuccess;
}

cudaError_t refuse_wait(Capture& capture, Code code) {
  return capture.invalidate(cudaErrorStreamCaptureUnsupported, code,
                            "the host waits for the device",
                            "captured work does not run. Wait after cudaGraphLaunch instead.");
}

}  // namespace

cudaError_t check_stream(cudaStream_t stream, Code code) {
  if (StreamOrder::instance().is_stream(stream)) return cudaSuccess;
  report_mistake(
      Fault::kBadCall, code, "use of a stream that does not exist",
      "this stream was never created, or has been destroyed",
      "call cudaStreamCreate before a stream's first use, and cudaStreamDestroy after its last.");
  return fail(cudaErrorInvalidResourceHandle);
}

void abandon_captures() { captures().clear(); }

bool is_capturing(cudaStream_t stream) { return capture_of(stream) != nullptr; }

cudaError_t enqueue(cudaStream_t stream, Code code, const Task& task) {
  return enqueue(stream, code, {cudaGraphNodeTypeKernel, task});
}

cudaError_t enqueue(cudaStream_t stream, Code code, const NodeWork& work) {
  if (!work.task) return fail(work.error);
  if (const cudaError_t error = check_stream(stream, code)) return error;
  const std::shared_ptr<Capture> capture = capture_of(stream);
  if (!capture) {
    const cudaError_t error = check_default_stream(stream, code);
    return error ? error : work.task(stream);
  }
  if (capture->is_invalidated) return fail(cudaErrorStreamCaptureInvalidated);
  Nodes& dependencies = capture->dependencies[canonical(stream)];
  CUgraphNode_st& node = capture->graph->add(work, dependencies);
  node.programmatic_edges = std::exchange(capture->programmatic_edges[canonical(stream)], {});
  dependencies = {node.number};
  return cudaSuccess;
}

cudaError_t check_wait_for(cudaStream_t stream, Code code) {
  if (const cudaError_t error = check_stream(stream, code)) return error;
  const std::shared_ptr<Capture> capture = capture_of(stream);
  return capture ? refuse_wait(*capture, code) : check_default_stream(stream, code);
}

cudaError_t check_wait_for_device(Code code) {
  return captures().empty() ? cudaSuccess : refuse_wait(*captures().front(), code);
}

cudaError_t check_allocation(Code code) {
  if (thread_capture_mode == cudaStreamCaptureModeRelaxed) return cudaSuccess;
  for (const auto& capture : captures()) {
    const bool binds_this_thread = capture->thread == std::this_thread::get_id()
                                       ? capture->mode != cudaStreamCaptureModeRelaxed
                                       : capture->mode == cudaStreamCaptureModeGlobal &&
                                             thread_capture_mode == cudaStreamCaptureModeGlobal;
    if (binds_this_thread)
      return capture->invalidate(cudaErrorStreamCaptureUnsupported, code,
                                 "memory is allocated or freed",
                                 "do that outside the capture, or use cudaMallocAsync.");
  }
  return cudaSuccess;
}

CapturePoint capture_point(cudaStream_t stream) {
  const std::shared_ptr<Capture> capture = capture_of(stream);
  return {capture, capture ? capture->dependencies[canonical(stream)] : Nodes{}};
}

cudaError_t join_capture(cudaStream_t stream, const CapturePoint& point, Code code) {
  const std::shared_ptr<Capture> own = capture_of(stream), other = point.capture.lock();
  if (own && own != other)
    return own->invalidate(other ? cudaErrorStreamCaptureMerge : cudaErrorStreamCaptureIsolation,
                           code, "it waits for an event from outside the capture",
                           "record the event in a stream that is part of the capture.");
  other->dependencies[canonical(stream)].insert(point.after.begin(), point.after.end());
  return cudaSuccess;
}

}  // namespace course::sim

using namespace course::sim;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  if (is_capturing(stream)) return fail(cudaErrorIllegalState);
  if (is_default(stream)) {
    report_mistake(Fault::kBadCall, host_caller(), "the default stream cannot be captured",
                   "this names no other", "capture one from cudaStreamCreate.");
    return fail(cudaErrorStreamCaptureUnsupported);
  }
  static unsigned long long count = 0;
  captures().emplace_back(new Capture{canonical(stream), mode, {{canonical(stream), {}}}, ++count});
  return known_sticky_error();
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  const ApiLock lock;
  if (const cudaError_t error = write_result(graph, nullptr)) return error;
  const std::shared_ptr<Capture> capture = capture_of(stream);
  if (!capture) return fail(cudaErrorIllegalState);
  if (capture->origin != canonical(stream))
    return capture->invalidate(cudaErrorStreamCaptureUnmatched, host_caller(),
                               "another stream began it",
                               "end a capture in the stream that began it.");
  std::erase(captures(), capture);
  if (capture->is_invalidated) return fail(cudaErrorStreamCaptureInvalidated);
  if (capture->has_unjoined_nodes())
    return capture->invalidate(
        cudaErrorStreamCaptureUnjoined, host_caller(),
        "a stream that branched off has not joined this one again",
        "record an event after its last work, and let this stream wait for that.");
  *graph = capture->graph.release();
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  const ApiLock lock;
  const std::shared_ptr<Capture> capture = capture_of(stream);
  return write_result(status, !capture                  ? cudaStreamCaptureStatusNone
                              : capture->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                                        : cudaStreamCaptureStatusActive);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** dependencies,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData** edge_details,
#endif
                                     std::size_t* dependency_count) {
  const ApiLock lock;
  if (const std::shared_ptr<Capture> capture = capture_of(stream)) {
    capture->listed_dependencies.clear();
    for (const std::size_t number : capture->dependencies[canonical(stream)])
      capture->listed_dependencies.push_back(&capture->graph->nodes[number]);
    if (id) *id = capture->id;
    if (graph) *graph = capture->graph.get();
    if (dependencies) *dependencies = capture->listed_dependencies.data();
    if (dependency_count) *dependency_count = capture->listed_dependencies.size();
#if CUDART_VERSION >= 13000
    if (edge_details) *edge_details = nullptr;
#endif
  }
  return cudaStreamIsCapturing(stream, status);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
#if CUDART_VERSION >= 13000
                                                const cudaGraphEdgeData* edge_details,
#endif
                                                std::size_t count, unsigned flags) {
  const ApiLock lock;
  const std::shared_ptr<Capture> capture = capture_of(stream);
  if (!capture) return fail(cudaErrorIllegalState);
  Nodes& dependencies = capture->dependencies[canonical(stream)];
  ProgrammaticEdges& programmatic_edges = capture->programmatic_edges[canonical(stream)];
  if (flags == cudaStreamSetCaptureDependencies) {
    dependencies.clear();
    programmatic_edges.clear();
  }
  for (std::size_t i = 0; i < count; ++i) {
    dependencies.insert(nodes[i]->number);
#if CUDART_VERSION >= 13000
    if (edge_details && edge_details[i].from_port != 0)
      programmatic_edges[nodes[i]->number] = {edge_details[i].from_port, edge_details[i].type};
#endif
  }
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  if (!mode) return fail(cudaErrorInvalidValue);
  std::swap(*mode, thread_capture_mode);
  return cudaSuccess;
}
