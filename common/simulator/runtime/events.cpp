// This file defines the calls for CUDA events. An event holds a time, and how much work came before
// it.

#include "common/simulator/runtime/events.hpp"

#include <chrono>
#include <optional>

#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/stream_order.hpp"
#include "common/simulator/runtime/timing.hpp"

using namespace course::sim;

static bool timed_with_events = false;

bool course::sim::has_timed_with_events() { return timed_with_events; }

// With a Schedule, the result is the time at which a GPU would reach the event. Otherwise it is the
// host's time, so an interval between events is how long the simulation took.
static double stamp_event(cudaStream_t stream) {
  if (Schedule* schedule = current_schedule()) {
    const StreamCall call = call_in(stream, 0);
    schedule->record_event(call);
    return call.stream_ms;
  }
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

struct CUevent_st {
  bool is_timed;
  std::optional<double> time;
  StreamProgress progress = {};
  CapturePoint in_graph = {};
};

static std::set<cudaEvent_t>& live_events() {
  static auto& events = *new std::set<cudaEvent_t>;
  return events;
}

static cudaError_t check_event(cudaEvent_t event) {
  if (live_events().contains(event)) return cudaSuccess;
  report_mistake(
      Fault::kBadCall, host_caller(), "use of an event that does not exist",
      "this event was never created, or has been destroyed",
      "call cudaEventCreate before an event's first use, and cudaEventDestroy after its last.");
  return fail(cudaErrorInvalidResourceHandle);
}

NodeWork course::sim::event_record_node(cudaEvent_t event) {
  return {cudaGraphNodeTypeEventRecord, [=](cudaStream_t stream) {
            if (const cudaError_t error = check_event(event)) return error;
            if (event->is_timed) event->time = stamp_event(stream);
            event->progress = StreamOrder::instance().next_in(stream);
            event->in_graph = {};
            return known_sticky_error();
          }};
}

NodeWork course::sim::event_wait_node(cudaEvent_t event) {
  return {cudaGraphNodeTypeWaitEvent, [=](cudaStream_t stream) {
            if (const cudaError_t error = check_event(event)) return error;
            StreamOrder::instance().next_in(stream).include(event->progress);
            return known_sticky_error();
          }};
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  const ApiLock lock;
  if (!event) return fail(cudaErrorInvalidValue);
  *event = new CUevent_st{!(flags & cudaEventDisableTiming), std::nullopt};
  live_events().insert(*event);
  return known_sticky_error();
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const ApiLock lock;
  if (!event) return fail(cudaErrorInvalidResourceHandle);  // Clean-up code often tries this.
  if (const cudaError_t error = check_event(event)) return error;
  live_events().erase(event);
  delete event;
  return known_sticky_error();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}
// In a capture, an event only marks a place for an edge. An external event becomes a node.
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  const ApiLock lock;
  if (const cudaError_t error = check_event(event)) return error;
  if (!is_capturing(stream) || flags == cudaEventRecordExternal)
    return enqueue(stream, host_caller(), event_record_node(event));
  event->in_graph = capture_point(stream);
  return cudaSuccess;
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  const ApiLock lock;
  if (const cudaError_t error = check_event(event)) return error;
  const bool is_edge = is_capturing(stream) || !event->in_graph.capture.expired();
  if (is_edge && flags != cudaEventWaitExternal)
    return join_capture(stream, event->in_graph, host_caller());
  return enqueue(stream, host_caller(), event_wait_node(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const ApiLock lock;
  if (const cudaError_t error = check_event(event)) return error;
  if (!event->in_graph.capture.expired()) return fail(cudaErrorCapturedEvent);
  StreamOrder::instance().host_waits_for(event->progress);
  return wait_for_device();
}
cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  const ApiLock lock;
  if (check_event(start) || check_event(stop) || !start->time || !stop->time)
    return fail(cudaErrorInvalidResourceHandle);
  if (!StreamOrder::instance().host_knows(start->progress) ||
      !StreamOrder::instance().host_knows(stop->progress)) {
    report_mistake(Fault::kMissingWait, host_caller(),
                   "missing wait: an event's time is read too early",
                   "the device may not have reached the event",
                   "call cudaEventSynchronize on the later event first. Without that, a GPU gives "
                   "cudaErrorNotReady and no time.");
    return fail(cudaErrorNotReady);
  }
  timed_with_events = true;
  return write_result(milliseconds, static_cast<float>(*stop->time - *start->time));
}
