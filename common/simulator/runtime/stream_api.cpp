// Streams, and the host's functions that are put into them.

#include <algorithm>

#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/timeline.hpp"

using namespace course::sim;

constexpr int kLeastPriority = 0, kGreatestPriority = -5;  // They change nothing here.

NodeWork course::sim::calling(const cudaHostNodeParams& call) {
  if (!call.fn) return {cudaGraphNodeTypeHost, {}};
  return {cudaGraphNodeTypeHost, [=](cudaStream_t stream) {
            if (!is_broken())
              Timeline::instance().call_back(stream, [=] { call.fn(call.userData); });
            return known_fault();
          }};
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  const ApiLock lock;
  if (!stream || flags > cudaStreamNonBlocking) return fail(cudaErrorInvalidValue);
  *stream = Timeline::instance().create_stream(flags != cudaStreamNonBlocking);
  (*stream)->priority = std::clamp(priority, kGreatestPriority, kLeastPriority);
  return known_fault();
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread)
    return fail(cudaErrorInvalidResourceHandle);
  Timeline::instance().destroy_stream(stream);
  return known_fault();
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = kLeastPriority;
  if (greatest) *greatest = kGreatestPriority;
  return cudaSuccess;
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  return answer(priority, Timeline::instance().stream(stream).priority);
}
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  const CUstream_st& own = Timeline::instance().stream(stream);
  return answer(flags,
                own.is_blocking || own.number == 0 ? cudaStreamDefault : cudaStreamNonBlocking);
}
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  return answer(id, Timeline::instance().stream(stream).number + 1);
}
extern "C" cudaError_t cudaStreamGetDevice(cudaStream_t /*stream*/, int* device) {
  return answer(device, 0);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const ApiLock lock;
  if (const cudaError_t error = check_wait_for(stream, host_caller())) return error;
  Timeline::instance().host_waits_for(Timeline::instance().next_in(stream));
  return wait_for_device();
}
// Work is done as soon as it is given, so a program that asks always hears that it has finished.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  const ApiLock lock;
  return enqueue(stream, host_caller(), calling({function, data}));
}
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned /*flags*/) {
  const ApiLock lock;
  if (!callback) return fail(cudaErrorInvalidValue);
  if (const cudaError_t error = check_wait_for(stream, host_caller())) return error;
  Timeline::instance().call_back(stream, [=] { callback(stream, wait_for_device(), data); });
  return cudaSuccess;
}
