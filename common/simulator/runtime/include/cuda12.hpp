#pragma once

// This file restores what CUDA 13 has dropped, and many teaching programs use. If nvcc refuses a
// program for that reason, it is given this file after cuda_runtime.h.

#if CUDART_VERSION >= 13000

inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
inline cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

inline cudaMemLocation course_sim_location(int device) {
  cudaMemLocation location = {};
  location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  location.id = device == cudaCpuDeviceId ? 0 : device;
  return location;
}
inline cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                                 int device) {
  return cudaMemAdvise(pointer, bytes, advice, course_sim_location(device));
}
inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                        cudaStream_t stream = nullptr) {
  return cudaMemPrefetchAsync(pointer, bytes, course_sim_location(device), 0, stream);
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

// These properties are now only attributes.
struct CoursePropertiesOfCuda12 : cudaDeviceProp {
  int clockRate, memoryClockRate, singleToDoublePrecisionPerfRatio;
  int deviceOverlap, computeMode, kernelExecTimeoutEnabled, cooperativeMultiDeviceLaunch;
};
inline cudaError_t cudaGetDeviceProperties(CoursePropertiesOfCuda12* properties, int device) {
  const auto attribute = [=](cudaDeviceAttr which) {
    int value = 0;
    cudaDeviceGetAttribute(&value, which, device);
    return value;
  };
  properties->clockRate = attribute(cudaDevAttrClockRate);
  properties->memoryClockRate = attribute(cudaDevAttrMemoryClockRate);
  properties->singleToDoublePrecisionPerfRatio =
      attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  properties->deviceOverlap = attribute(cudaDevAttrGpuOverlap);
  properties->computeMode = attribute(cudaDevAttrComputeMode);
  properties->kernelExecTimeoutEnabled = attribute(cudaDevAttrKernelExecTimeout);
  properties->cooperativeMultiDeviceLaunch = 0;
  return cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(properties), device);
}
#define cudaDeviceProp CoursePropertiesOfCuda12

#endif
