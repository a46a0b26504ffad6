#include "common/simulator/runtime/events.hpp"

#include <chrono>
#include <optional>
#include <sim/runtime_api.hpp>

#include "common/simulator/runtime/recording.hpp"
#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/host_checks.hpp"
#include "common/simulator/runtime/timeline.hpp"

using namespace course::sim;

static bool timed_with_events = false;

bool course::sim::has_timed_with_events() { return timed_with_events; }

// The sum of the estimates so far, if launches get any. Otherwise the host's time, so that an
// interval is how long the simulation took.
static double milliseconds_now() {
  const Recording* recording = Recording::current();
  if (recording && recording->options.mode == Recording::kEstimate)
    return recording->report.estimated_ms();
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

struct CUevent_st {
  bool timed;
  std::optional<double> time;
  Milestone progress = {};
  CapturePoint in_graph = {};
};

cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st{!(flags & cudaEventDisableTiming), std::nullopt};
  return cudaSuccess;
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return cudaEventCreate(event, flags);
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (!event) return fail(cudaErrorInvalidResourceHandle);
  event->in_graph = capture_point(stream);
  if (is_capturing(stream)) return cudaSuccess;
  if (event->timed) event->time = milliseconds_now();
  event->progress = Timeline::instance().next_in(stream);
  return known_fault();
}
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (!event) return fail(cudaErrorInvalidResourceHandle);
  if (!event->in_graph.capture.expired()) return fail(cudaErrorCapturedEvent);
  Timeline::instance().host_waits_for(event->progress);
  return wait_for_device();
}
cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  if (!event) return fail(cudaErrorInvalidResourceHandle);
  if (is_capturing(stream) || !event->in_graph.capture.expired())
    return join_capture(stream, event->in_graph, COURSE_CALLER);
  Timeline::instance().next_in(stream).include(event->progress);
  return known_fault();
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  if (!start || !stop || !start->time || !stop->time) return fail(cudaErrorInvalidResourceHandle);
  if (!Timeline::instance().host_knows(start->progress) ||
      !Timeline::instance().host_knows(stop->progress)) {
    refuse(Fault::kMissingWait, COURSE_CALLER, "missing wait: an event's time is read too early",
           "the device may not have reached the event",
           "call cudaEventSynchronize on the later event first. Without that, a GPU gives "
           "cudaErrorNotReady and no time.");
    return fail(cudaErrorNotReady);
  }
  timed_with_events = true;
  *milliseconds = static_cast<float>(*stop->time - *start->time);
  return cudaSuccess;
}
