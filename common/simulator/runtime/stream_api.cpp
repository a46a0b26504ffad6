// This file defines the calls for streams, and for the host functions that are put into streams.

#include <algorithm>

#include "common/simulator/runtime/entry.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/stream_order.hpp"

using namespace course::sim;

constexpr int kLeastPriority = 0, kGreatestPriority = -5;  // Priorities have no effect here.

NodeWork course::sim::host_node(const cudaHostNodeParams& call) {
  if (!call.fn) return {cudaGraphNodeTypeHost, {}};
  return {cudaGraphNodeTypeHost, [=](cudaStream_t stream) {
            if (!has_sticky_error())
              StreamOrder::instance().call_back(stream, [=] { call.fn(call.userData); });
            return known_sticky_error();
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
  *stream = StreamOrder::instance().create_stream(flags != cudaStreamNonBlocking);
  (*stream)->priority = std::clamp(priority, kGreatestPriority, kLeastPriority);
  return known_sticky_error();
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread)
    return fail(cudaErrorInvalidResourceHandle);
  StreamOrder::instance().destroy_stream(stream);
  return known_sticky_error();
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = kLeastPriority;
  if (greatest) *greatest = kGreatestPriority;
  return cudaSuccess;
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  return write_result(priority, StreamOrder::instance().stream(stream).priority);
}
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  const CUstream_st& own = StreamOrder::instance().stream(stream);
  return write_result(
      flags, own.is_blocking || own.number == 0 ? cudaStreamDefault : cudaStreamNonBlocking);
}
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  const ApiLock lock;
  if (const cudaError_t error = check_stream(stream, host_caller())) return error;
  return write_result(id, StreamOrder::instance().stream(stream).number + 1);
}
extern "C" cudaError_t cudaStreamGetDevice(cudaStream_t /*stream*/, int* device) {
  return write_result(device, 0);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const ApiLock lock;
  if (const cudaError_t error = check_wait_for(stream, host_caller())) return error;
  StreamOrder::instance().host_waits_for(StreamOrder::instance().next_in(stream));
  return wait_for_device();
}
// Work is done as soon as it is given, so a program that asks always hears that it has finished.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  const ApiLock lock;
  return enqueue(stream, host_caller(), host_node({function, data}));
}
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned /*flags*/) {
  const ApiLock lock;
  if (!callback) return fail(cudaErrorInvalidValue);
  if (const cudaError_t error = check_wait_for(stream, host_caller())) return error;
  StreamOrder::instance().call_back(stream, [=] { callback(stream, wait_for_device(), data); });
  return cudaSuccess;
}
