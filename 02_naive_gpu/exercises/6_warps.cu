// Exercise: keep the GPU busy.
//
// The kernel is right with a grid of any size, but this launch leaves memory idle most of the time.
// An H100 has 132 multiprocessors, and each holds up to 64 warps, in up to 32 blocks. Fill them.
//
// Grade it with: ./course check 02 warps

#include "02_naive_gpu/exercises/given/add.cuh"

void vector_warps(const float* a, const float* b, float* c, int n) {
  add<<<132, 32>>>(a, b, c, n);  // TODO
}
