#pragma once

// This kernel is for a large batch of *tiny* products, whose sides are 20 or less.
//
// Such a product would fill less than half of the smallest tile, and its block would spend most of
// its time starting and ending. So here a block takes many products. Each thread computes a square
// of 4×4 entries, straight from global memory. The threads of one product are neighbours, so they
// find each other's values in the L1 cache.

#include <algorithm>
#include <climits>

#include "04_column_major/lib/divisor.cuh"
#include "04_column_major/lib/matrices.cuh"

namespace course::gemm {

struct TinyProducts {
  static constexpr int kLongestSide = 20, kThreads = 128;

  Matrices<const float> a, b;
  Scaled epilogue;
  int k;
  Divisor by_squares_across, by_squares_down;
  unsigned squares;  // The whole batch has this many, and each takes one thread.
};

// Loads four values along K, from each of four *lines*. A line is a row of A, or a column of B.
template <bool kLinesAreRows>
__device__ __forceinline__ void load_square(float (&square)[4][4], const float* matrix,
                                            std::int64_t ld, int line, int k) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float* const first = matrix + (kLinesAreRows ? (line + i) * ld + k : (k + i) * ld + line);
    const float4 four = __ldg(reinterpret_cast<const float4*>(first));
    const float values[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int j = 0; j < 4; ++j) (kLinesAreRows ? square[i][j] : square[j][i]) = values[j];
  }
}

template <bool kLinesOfAAreRows, bool kLinesOfBAreRows>
__global__ void __launch_bounds__(TinyProducts::kThreads) multiply_tiny(const TinyProducts p) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= p.squares) return;
  const int left = 4 * p.by_squares_across.divmod(index), top = 4 * p.by_squares_down.divmod(index);
  const int product = index;
  const float *const a = p.a.of(product), *const b = p.b.of(product);

  float sums[4][4] = {};
#pragma unroll 2
  for (int k = 0; k < p.k; k += 4) {
    float of_a[4][4], of_b[4][4];
    load_square<kLinesOfAAreRows>(of_a, a, p.a.ld, top, k);
    load_square<kLinesOfBAreRows>(of_b, b, p.b.ld, left, k);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
      for (int e = 0; e < 16; ++e) sums[e / 4][e % 4] += of_a[e / 4][i] * of_b[e % 4][i];
    }
  }
#pragma unroll
  for (int y = 0; y < 4; ++y)
    p.epilogue(product, top + y, left, {sums[y][0], sums[y][1], sums[y][2], sums[y][3]});
}

// Launches the kernel and returns true, unless tiles suit the shape or the alignment better.
inline bool try_tiny(const GemmCall& call, const Matrices<const float>& a,
                     const Matrices<const float>& b, const Scaled& epilogue, cudaStream_t stream) {
  if (std::max(call.m, call.n) > TinyProducts::kLongestSide) return false;
  if ((call.m | call.n | call.k) % 4 != 0 || !a.rows_are_aligned() || !b.rows_are_aligned())
    return false;
  // A thread does all of K alone. So a long K needs many products, or else tiles that split it.
  const std::int64_t squares = call.products() * (call.m / 4) * (call.n / 4);
  if (squares > INT_MAX || call.k > std::max<std::int64_t>(32, squares / 1024)) return false;

  const TinyProducts p{a,
                       b,
                       epilogue,
                       call.k,
                       Divisor(call.n / 4),
                       Divisor(call.m / 4),
                       static_cast<unsigned>(squares)};
  const bool b_has_rows = call.op_b == Op::kTranspose;
  const auto kernel = call.op_a == Op::kNone
                          ? (b_has_rows ? multiply_tiny<true, true> : multiply_tiny<true, false>)
                          : (b_has_rows ? multiply_tiny<false, true> : multiply_tiny<false, false>);
  kernel<<<ceil_div(squares, TinyProducts::kThreads), TinyProducts::kThreads, 0, stream>>>(p);
  check_launch("launching the tiny GEMMs");
  return true;
}

}  // namespace course::gemm
