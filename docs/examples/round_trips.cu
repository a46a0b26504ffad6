// This program copies its data to the GPU and back in every step, though only the GPU changes it.

#include <cstdio>
#include <vector>

__global__ void cool(float* heat) { heat[blockIdx.x * blockDim.x + threadIdx.x] *= 0.5F; }

int main() {
  constexpr int kCount = 1 << 20, kBytes = kCount * sizeof(float);
  std::vector<float> host(kCount, 1024);
  float* device = nullptr;
  cudaMalloc(&device, kBytes);
  for (int step = 0; step < 10; ++step) {
    cudaMemcpy(device, host.data(), kBytes, cudaMemcpyHostToDevice);
    cool<<<kCount / 256, 256>>>(device);
    cudaMemcpy(host.data(), device, kBytes, cudaMemcpyDeviceToHost);
  }
  std::printf("the heat is now %g\n", host[0]);
  return cudaFree(device) != cudaSuccess;
}
