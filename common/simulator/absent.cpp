// What the harness needs of the simulator, for a program that has no kernels: there is no device.
// With this in the simulator's place, chapter 01 gives its first result minutes sooner.

#include <cuda_runtime.h>

#include "common/simulator/runtime/listener.hpp"
#include "common/simulator/runtime/recording.hpp"

const char* cudaGetErrorString(cudaError_t) { return "this program was built without a device"; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }

cudaError_t cudaDriverGetVersion(int*) { return cudaErrorNoDevice; }
cudaError_t cudaRuntimeGetVersion(int*) { return cudaErrorNoDevice; }
cudaError_t cudaDeviceGetAttribute(int*, cudaDeviceAttr, int) { return cudaErrorNoDevice; }
cudaError_t cudaMemGetInfo(std::size_t*, std::size_t*) { return cudaErrorNoDevice; }
cudaError_t cudaMalloc(void**, std::size_t) { return cudaErrorNoDevice; }
cudaError_t cudaFree(void*) { return cudaErrorNoDevice; }
cudaError_t cudaMemcpy(void*, const void*, std::size_t, cudaMemcpyKind) {
  return cudaErrorNoDevice;
}
cudaError_t cudaMemset(void*, int, std::size_t) { return cudaErrorNoDevice; }
cudaError_t cudaEventCreate(cudaEvent_t*) { return cudaErrorNoDevice; }
cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaErrorNoDevice; }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return cudaErrorNoDevice; }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaErrorNoDevice; }
cudaError_t cudaEventElapsedTime(float*, cudaEvent_t, cudaEvent_t) { return cudaErrorNoDevice; }

namespace course::sim {

Recording::Recording(Options options) : options(std::move(options)) {}
Recording::~Recording() = default;
void Recording::finish() {}

std::vector<Allocation> live_allocations() { return {}; }

}  // namespace course::sim
