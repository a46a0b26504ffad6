#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

#include "scale.hpp"

// With any argument, it launches one thread too many.
int main(int argc, char** /*argv*/) {
  constexpr int kCount = 32;
  const std::vector<float> ones(kCount, 1);
  float* data = nullptr;
  cudaMalloc(&data, kCount * sizeof(float));
  cudaMemcpy(data, ones.data(), kCount * sizeof(float), cudaMemcpyHostToDevice);
  scale(data, argc > 1 ? kCount + 1 : kCount);

  cublasHandle_t handle = nullptr;
  float sum = 0;
  cublasCreate(&handle);
  cublasSasum(handle, kCount, data, 1, &sum);
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  std::printf("sum %g on %d.%d\n", sum, device.major, device.minor);
}
