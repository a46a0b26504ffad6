#include <algorithm>
#include <sim/runtime_api.hpp>

#include "common/simulator/runtime/errors.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/hooks.hpp"
#include "common/simulator/runtime/timeline.hpp"

using namespace course::sim;

constexpr int kLeastPriority = 0, kGreatestPriority = -5;  // They change nothing here.

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  *stream = Timeline::instance().create_stream(!(flags & cudaStreamNonBlocking));
  (*stream)->priority = std::clamp(priority, kGreatestPriority, kLeastPriority);
  return known_fault();
}
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = kLeastPriority;
  if (greatest) *greatest = kGreatestPriority;
  return cudaSuccess;
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  *priority = Timeline::instance().stream(stream).priority;
  return cudaSuccess;
}
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  const CUstream_st& own = Timeline::instance().stream(stream);
  *flags = own.is_blocking || own.number == 0 ? cudaStreamDefault : cudaStreamNonBlocking;
  return cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) {  // Its work goes on.
  return known_fault();
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (const cudaError_t error = check_wait_for(stream, COURSE_CALLER)) return error;
  Timeline::instance().host_waits_for(Timeline::instance().next_in(stream));
  return wait_for_device();
}
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return enqueue(stream, COURSE_CALLER, [=](cudaStream_t own) {
    if (!is_broken()) Timeline::instance().call_back(own, [=] { function(data); });
    return known_fault();
  });
}
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned /*flags*/) {
  if (const cudaError_t error = check_wait_for(stream, COURSE_CALLER)) return error;
  Timeline::instance().call_back(stream, [=] { callback(stream, wait_for_device(), data); });
  return cudaSuccess;
}
