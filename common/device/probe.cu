// This file launches an empty kernel. That is the surest test of whether this build can run on this
// GPU.

#include <cuda_runtime.h>

namespace course {

__global__ void empty_kernel() {}

cudaError_t launch_empty_kernel() {
  empty_kernel<<<1, 1>>>();
  const cudaError_t started = cudaGetLastError();
  return started != cudaSuccess ? started : cudaDeviceSynchronize();
}

}  // namespace course
