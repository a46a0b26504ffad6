// Eight blocks of eight warps fill a multiprocessor, and the device says how many of those it has.

#include "02_naive_gpu/exercises/given/add.cuh"

void vector_warps(const float* a, const float* b, float* c, int n) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  add<<<8 * multiprocessors, 256>>>(a, b, c, n);
}
