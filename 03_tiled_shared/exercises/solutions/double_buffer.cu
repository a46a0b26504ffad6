// The plain way, with a guard on every copy. Step 6 goes on to do without them.

#include <cuda_pipeline.h>

#include "03_tiled_shared/exercises/given/sums.cuh"

static __device__ void copy_or_zero(float& to, const float* matrix, int rows, int cols, int row,
                                    int col) {
  if (row < rows && col < cols) {
    __pipeline_memcpy_async(&to, &matrix[row * cols + col], sizeof(float));
  } else {
    to = 0;
  }
}

__global__ void __launch_bounds__(kThreads, 2)
    double_buffer(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ Tiles tiles[2];
  const int tiles_across = (n + kTile - 1) / kTile;
  const int top = blockIdx.x / tiles_across * kTile, left = blockIdx.x % tiles_across * kTile;

  const auto start_copies = [&](Tiles& to, int start) {
    for (int e = threadIdx.x; e < kTile * kDepth; e += kThreads) {
      copy_or_zero(to.a[e % kDepth][e / kDepth], a, m, k, top + e / kDepth, start + e % kDepth);
      copy_or_zero(to.b[e / kTile][e % kTile], b, k, n, start + e / kTile, left + e % kTile);
    }
    __pipeline_commit();
  };

  Sums sums;
  start_copies(tiles[0], 0);
  for (int start = 0, buffer = 0; start < k; start += kDepth, buffer ^= 1) {
    __pipeline_wait_prior(0);  // This thread's copies have arrived.
    __syncthreads();  // So have everyone's, and everyone has finished with the other buffer.
    if (start + kDepth < k) start_copies(tiles[buffer ^ 1], start + kDepth);
    sums.add_product_of(tiles[buffer]);
  }
  sums.store(c, m, n, top, left);
}

void gemm_double_buffer(const float* a, const float* b, float* c, int m, int n, int k) {
  const int tiles = ((m + kTile - 1) / kTile) * ((n + kTile - 1) / kTile);
  double_buffer<<<tiles, kThreads>>>(a, b, c, m, n, k);
}
