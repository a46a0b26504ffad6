// While a stream is captured, its work becomes nodes, and its waits for events become edges.

#include <algorithm>
#include <map>

#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/timeline.hpp"

namespace course::sim {

struct Capture {
  cudaStream_t origin;
  cudaStreamCaptureMode mode;
  std::map<cudaStream_t, Nodes> tips;  // For each stream in it, what its next node has to follow.
  CUgraph_st graph = {};
  bool is_spoilt = false;

  cudaError_t spoil(cudaError_t error, Code code, std::string deed, std::string hint) {
    is_spoilt = true;
    refuse(Fault::kBadCall, code, "a stream's capture is spoilt", std::move(deed), std::move(hint));
    return fail(error);
  }

  bool has_loose_ends() const {
    Nodes joined = tips.at(origin);
    for (std::size_t node = graph.nodes.size(); node-- > 0;) {
      if (!joined.contains(node)) return true;
      joined.insert(graph.nodes[node].after.begin(), graph.nodes[node].after.end());
    }
    return false;
  }
};

namespace {

auto& captures() {
  static auto& all = *new std::vector<std::shared_ptr<Capture>>;
  return all;
}

std::shared_ptr<Capture> capture_of(cudaStream_t stream) {
  for (const auto& capture : captures()) {
    if (capture->tips.contains(stream)) return capture;
  }
  return nullptr;
}

bool is_default(cudaStream_t stream) { return Timeline::instance().stream(stream).number == 0; }

cudaError_t check_default_stream(cudaStream_t stream, Code code) {
  for (const auto& capture : captures()) {
    if (is_default(stream) && Timeline::instance().stream(capture->origin).is_blocking)
      return capture->spoil(cudaErrorStreamCaptureImplicit, code, "this uses the default stream",
                            "name the captured stream in every launch, and use the Async calls.");
  }
  return cudaSuccess;
}

cudaError_t refuse_wait(Capture& capture, Code code) {
  return capture.spoil(cudaErrorStreamCaptureUnsupported, code, "the host waits for the device",
                       "captured work does not run. Wait after cudaGraphLaunch instead.");
}

}  // namespace

bool is_capturing(cudaStream_t stream) { return capture_of(stream) != nullptr; }

cudaError_t enqueue(cudaStream_t stream, Code code, const Task& task) {
  const std::shared_ptr<Capture> capture = capture_of(stream);
  if (!capture) {
    const cudaError_t error = check_default_stream(stream, code);
    return error ? error : task(stream);
  }
  if (capture->is_spoilt) return fail(cudaErrorStreamCaptureInvalidated);
  const std::size_t number = capture->graph.nodes.size();
  capture->graph.nodes.push_back({number, task, std::exchange(capture->tips[stream], {number})});
  return cudaSuccess;
}

cudaError_t check_wait_for(cudaStream_t stream, Code code) {
  const std::shared_ptr<Capture> capture = capture_of(stream);
  return capture ? refuse_wait(*capture, code) : check_default_stream(stream, code);
}

cudaError_t check_wait_for_device(Code code) {
  return captures().empty() ? cudaSuccess : refuse_wait(*captures().front(), code);
}

cudaError_t check_allocation(Code code) {
  for (const auto& capture : captures()) {
    if (capture->mode != cudaStreamCaptureModeRelaxed)
      return capture->spoil(cudaErrorStreamCaptureUnsupported, code, "memory is allocated or freed",
                            "do that outside the capture, or use cudaMallocAsync.");
  }
  return cudaSuccess;
}

CapturePoint capture_point(cudaStream_t stream) {
  const std::shared_ptr<Capture> capture = capture_of(stream);
  return {capture, capture ? capture->tips[stream] : Nodes{}};
}

cudaError_t join_capture(cudaStream_t stream, const CapturePoint& point, Code code) {
  const std::shared_ptr<Capture> own = capture_of(stream), other = point.capture.lock();
  if (own && own != other)
    return own->spoil(other ? cudaErrorStreamCaptureMerge : cudaErrorStreamCaptureIsolation, code,
                      "it waits for an event from outside the capture",
                      "record the event in a stream that is part of the capture.");
  other->tips[stream].insert(point.after.begin(), point.after.end());
  return cudaSuccess;
}

}  // namespace course::sim

using namespace course::sim;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  if (is_capturing(stream)) return fail(cudaErrorIllegalState);
  if (is_default(stream)) {
    refuse(Fault::kBadCall, COURSE_CALLER, "the default stream cannot be captured",
           "this names no other", "capture one from cudaStreamCreate.");
    return fail(cudaErrorStreamCaptureUnsupported);
  }
  captures().emplace_back(new Capture{stream, mode, {{stream, {}}}});
  return known_fault();
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = nullptr;
  const std::shared_ptr<Capture> capture = capture_of(stream);
  if (!capture) return fail(cudaErrorIllegalState);
  if (capture->origin != stream)
    return capture->spoil(cudaErrorStreamCaptureUnmatched, COURSE_CALLER, "another stream began it",
                          "end a capture in the stream that began it.");
  std::erase(captures(), capture);
  if (capture->is_spoilt) return fail(cudaErrorStreamCaptureInvalidated);
  if (capture->has_loose_ends())
    return capture->spoil(
        cudaErrorStreamCaptureUnjoined, COURSE_CALLER,
        "a stream that branched off has not joined this one again",
        "record an event after its last work, and let this stream wait for that.");
  *graph = new CUgraph_st(std::move(capture->graph));
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  const std::shared_ptr<Capture> capture = capture_of(stream);
  *status = !capture             ? cudaStreamCaptureStatusNone
            : capture->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                 : cudaStreamCaptureStatusActive;
  return cudaSuccess;
}
