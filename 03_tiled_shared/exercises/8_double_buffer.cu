// Exercise: copy the next tiles while you multiply these.
//
// This kernel is right, but it loads and multiplies by turns. Replace load() by asynchronous copies
// of your own, into one of two buffers. Beyond the edges, the tiles must hold zeros.
//
// Grade it with: ./course check 03 double_buffer

#include <cuda_pipeline.h>

#include "03_tiled_shared/exercises/given/sums.cuh"  // Sums, and from tiles.cuh, Tiles and load().

__global__ void __launch_bounds__(kThreads, 2)
    double_buffer(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ Tiles tiles;  // TODO: two of them.
  const int tiles_across = (n + kTile - 1) / kTile;
  const int top = blockIdx.x / tiles_across * kTile, left = blockIdx.x % tiles_across * kTile;

  Sums sums;
  for (int start = 0; start < k; start += kDepth) {
    load(tiles, a, b, m, n, k, top, left, start);  // TODO
    __syncthreads();
    sums.add_product_of(tiles);
    __syncthreads();
  }
  sums.store(c, m, n, top, left);
}

void gemm_double_buffer(const float* a, const float* b, float* c, int m, int n, int k) {
  const int tiles = ((m + kTile - 1) / kTile) * ((n + kTile - 1) / kTile);
  double_buffer<<<tiles, kThreads>>>(a, b, c, m, n, k);
}
