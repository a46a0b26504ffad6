#pragma once

// Step 4's kernel. It fetches all of A and B through load4, which must be defined before it.

#if __INCLUDE_LEVEL__ == 0  // An editor reads this file alone.
__device__ float4 load4(const float* matrix, int rows, int cols, int row, int col);
#endif

constexpr int kTile = 128;
constexpr int kDepth = 16;
constexpr int kSquare = 8;
constexpr int kThreads = (kTile / kSquare) * (kTile / kSquare);
constexpr int kPadding = 4;  // Spreads the transposing stores over more banks: see chapter 05.

static __device__ float4& as_float4(float& first) { return reinterpret_cast<float4&>(first); }

__global__ void __launch_bounds__(kThreads, 2)
    wide_loads(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ __align__(16) float a_tile[kDepth][kTile + kPadding];
  __shared__ __align__(16) float b_tile[kDepth][kTile];

  const int tiles_across = (n + kTile - 1) / kTile;
  const int top = blockIdx.x / tiles_across * kTile, left = blockIdx.x % tiles_across * kTile;
  const int y = threadIdx.x / (kTile / kSquare) * kSquare;
  const int x = threadIdx.x % (kTile / kSquare) * kSquare;

  float sums[kSquare][kSquare] = {};
  for (int start = 0; start < k; start += kDepth) {
#pragma unroll
    for (int round = 0; round < kTile * kDepth; round += 4 * kThreads) {
      const int e = round + 4 * threadIdx.x;
      const int a_y = e / kDepth, a_x = e % kDepth, b_y = e / kTile, b_x = e % kTile;
      const float4 from_a = load4(a, m, k, top + a_y, start + a_x);
      const float4 from_b = load4(b, k, n, start + b_y, left + b_x);
      a_tile[a_x + 0][a_y] = from_a.x;
      a_tile[a_x + 1][a_y] = from_a.y;
      a_tile[a_x + 2][a_y] = from_a.z;
      a_tile[a_x + 3][a_y] = from_a.w;
      as_float4(b_tile[b_y][b_x]) = from_b;
    }
    __syncthreads();  // The tiles are whole.

#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      __align__(16) float a_values[kSquare], b_values[kSquare];
      as_float4(a_values[0]) = as_float4(a_tile[i][y]);
      as_float4(a_values[4]) = as_float4(a_tile[i][y + 4]);
      as_float4(b_values[0]) = as_float4(b_tile[i][x]);
      as_float4(b_values[4]) = as_float4(b_tile[i][x + 4]);
#pragma unroll
      for (int r = 0; r < kSquare; ++r) {
#pragma unroll
        for (int s = 0; s < kSquare; ++s) sums[r][s] += a_values[r] * b_values[s];
      }
    }
    __syncthreads();  // Everyone has finished with them.
  }

#pragma unroll
  for (int r = 0; r < kSquare; ++r) {
#pragma unroll
    for (int s = 0; s < kSquare; ++s) {
      const int row = top + y + r, col = left + x + s;
      if (row < m && col < n) c[row * n + col] = sums[r][s];
    }
  }
}
