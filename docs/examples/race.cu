// Reverses 256 numbers through shared memory, and forgets the barrier.

#include <numeric>

__global__ void reverse(int* data) {
  __shared__ int copy[256];
  copy[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = copy[255 - threadIdx.x];
}

int main() {
  int* data;
  cudaMallocManaged(&data, 256 * sizeof(int));
  std::iota(data, data + 256, 0);
  reverse<<<1, 256>>>(data);
  cudaDeviceSynchronize();
  return cudaFree(data);
}
