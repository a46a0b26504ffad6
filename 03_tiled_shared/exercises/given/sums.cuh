#pragma once

// A thread's 8×8 outputs, placed as in step 5.

#include "03_tiled_shared/exercises/given/tiles.cuh"

class Sums {
 public:
  __device__ void add_product_of(const Tiles& tiles) {
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      __align__(16) float a_values[8], b_values[8];
#pragma unroll
      for (int s = 0; s < 8; s += 4) {
        copy4(a_values[s], tiles.a[i][row(s)]);
        copy4(b_values[s], tiles.b[i][col(s)]);
      }
#pragma unroll
      for (int r = 0; r < 8; ++r) {
#pragma unroll
        for (int s = 0; s < 8; ++s) sums_[r][s] += a_values[r] * b_values[s];
      }
    }
  }

  __device__ void store(float* c, int m, int n, int top, int left) const {
#pragma unroll
    for (int r = 0; r < 8; ++r) {
#pragma unroll
      for (int s = 0; s < 8; ++s) {
        if (top + row(r) < m && left + col(s) < n)
          c[(top + row(r)) * n + left + col(s)] = sums_[r][s];
      }
    }
  }

 private:
  static __device__ void copy4(float& to, const float& from) {
    reinterpret_cast<float4&>(to) = reinterpret_cast<const float4&>(from);
  }
  static __device__ int row(int r) {
    return threadIdx.x / 64 * 32 + (threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2) * 4 + r / 4 * 16 +
           r % 4;
  }
  static __device__ int col(int s) {
    return threadIdx.x / 32 % 2 * 64 + threadIdx.x / 2 % 8 * 4 + s / 4 * 32 + s % 4;
  }

  float sums_[8][8] = {};
};
