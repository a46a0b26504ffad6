#pragma once

// Calls that CUDA 13 has dropped, and that many teaching programs make. A new nvcc is given this
// file too, if it refuses a program without it.

inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
inline cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
inline cudaError_t cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, int) { return cudaSuccess; }
inline cudaError_t cudaMemPrefetchAsync(const void*, size_t, int, cudaStream_t = nullptr) {
  return cudaSuccess;
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

#ifdef __NVCC__
struct CoursePropertiesOfCuda12 : cudaDeviceProp {
  int clockRate, memoryClockRate, singleToDoublePrecisionPerfRatio;
  int deviceOverlap, computeMode, kernelExecTimeoutEnabled, cooperativeMultiDeviceLaunch;
};
#define cudaDeviceProp CoursePropertiesOfCuda12
#endif
