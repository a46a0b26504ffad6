// Exercise: load 16 bytes at a time.
//
// The kernel is right, but load4 fetches its four floats one by one. Make it use one wide load
// wherever that is allowed. A row may have any length, and a matrix may start at any float.
//
// Grade it with: ./course check 03 wide_loads

#include <cstdint>

// Four floats of a row, with zeros beyond the edge.
static __device__ float4 load4(const float* matrix, int rows, int cols, int row, int col) {
  if (row >= rows || col >= cols) return make_float4(0, 0, 0, 0);
  const float* first = &matrix[row * cols + col];
  // TODO: return all four at once, if you may.
  return make_float4(first[0], col + 1 < cols ? first[1] : 0, col + 2 < cols ? first[2] : 0,
                     col + 3 < cols ? first[3] : 0);
}

#include "03_tiled_shared/exercises/given/with_load4.cuh"  // The kernel, which calls load4.

void gemm_wide_loads(const float* a, const float* b, float* c, int m, int n, int k) {
  const int tiles = ((m + kTile - 1) / kTile) * ((n + kTile - 1) / kTile);
  wide_loads<<<tiles, kThreads>>>(a, b, c, m, n, k);
}
