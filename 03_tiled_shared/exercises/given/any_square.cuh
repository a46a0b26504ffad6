#pragma once

// Step 3's kernel, for a block of 16×16 threads with kSquare × kSquare outputs each.
template <int kSquare>
__device__ void multiply_in_squares(const float* a, const float* b, float* c, int m, int n, int k) {
  constexpr int kTile = 16 * kSquare, kDepth = 16;
  __shared__ float a_tile[kTile][kDepth];
  __shared__ float b_tile[kDepth][kTile];

  const int tiles_across = (n + kTile - 1) / kTile;
  const int top = blockIdx.x / tiles_across * kTile, left = blockIdx.x % tiles_across * kTile;
  const int y = threadIdx.x / 16 * kSquare, x = threadIdx.x % 16 * kSquare;

  float sums[kSquare][kSquare] = {};
  for (int start = 0; start < k; start += kDepth) {
    for (int e = threadIdx.x; e < kTile * kDepth; e += blockDim.x) {
      const int a_y = e / kDepth, a_x = e % kDepth, b_y = e / kTile, b_x = e % kTile;
      a_tile[a_y][a_x] = top + a_y < m && start + a_x < k ? a[(top + a_y) * k + start + a_x] : 0;
      b_tile[b_y][b_x] = start + b_y < k && left + b_x < n ? b[(start + b_y) * n + left + b_x] : 0;
    }
    __syncthreads();  // The tiles are whole.

#pragma unroll 2
    for (int i = 0; i < kDepth; ++i) {
      float a_values[kSquare], b_values[kSquare];
#pragma unroll
      for (int s = 0; s < kSquare; ++s) {
        a_values[s] = a_tile[y + s][i];
        b_values[s] = b_tile[i][x + s];
      }
#pragma unroll
      for (int e = 0; e < kSquare * kSquare; ++e)
        sums[e / kSquare][e % kSquare] += a_values[e / kSquare] * b_values[e % kSquare];
    }
    __syncthreads();  // Everyone has finished with them.
  }

#pragma unroll
  for (int e = 0; e < kSquare * kSquare; ++e) {
    const int row = top + y + e / kSquare, col = left + x + e % kSquare;
    if (row < m && col < n) c[row * n + col] = sums[e / kSquare][e % kSquare];
  }
}
