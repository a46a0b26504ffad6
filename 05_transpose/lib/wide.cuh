#pragma once

// This is step 9. It is for 4-byte elements, when every row of both matrices starts at a multiple
// of 16 bytes.

#include "05_transpose/lib/tile.cuh"

namespace course::transposing {

// A block moves a tile of 64×64, and each thread a square of 4×4.
constexpr int kWideSide = 64, kWideSquares = kWideSide / 4;

static __global__ void __launch_bounds__(kWideSquares* kWideSquares)
    by_float4(const float* __restrict__ in, float* __restrict__ out, int rows, int cols) {
  __shared__ float4 turned[kWideSide][kWideSquares];
  const Tile tile = tile_of_block<kWideSide>(rows, cols);
  const int x = threadIdx.x % kWideSquares, y = threadIdx.x / kWideSquares;

  if (4 * y < tile.height && 4 * x < tile.width) {
    float4 square[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      square[i] = reinterpret_cast<const float4*>(in + tile.in + std::size_t(4 * y + i) * cols)[x];
    }
    const int column = y ^ (x % 8);
    turned[4 * x + 0][column] = make_float4(square[0].x, square[1].x, square[2].x, square[3].x);
    turned[4 * x + 1][column] = make_float4(square[0].y, square[1].y, square[2].y, square[3].y);
    turned[4 * x + 2][column] = make_float4(square[0].z, square[1].z, square[2].z, square[3].z);
    turned[4 * x + 3][column] = make_float4(square[0].w, square[1].w, square[2].w, square[3].w);
  }
  __syncthreads();  // Below, each thread reads values that other threads stored.

#pragma unroll
  for (int pass = 0; pass < kWideSide; pass += kWideSquares) {
    const int row = pass + y;
    if (row >= tile.width || 4 * x >= tile.height) continue;
    reinterpret_cast<float4*>(out + tile.out + std::size_t(row) * rows)[x] =
        turned[row][x ^ (row / 4 % 8)];
  }
}

}  // namespace course::transposing
