#pragma once

// This is the main loop on tensor cores, for Math::kSplitTf32. It has step 8's arithmetic, and the
// same operands and epilogues as main_loop.cuh.
//
// Any line of A may be any row of a fragment, and K may be summed in any order. So a lane fetches
// four neighbouring lines as one float4, and gives the four values to different fragments. The lane
// ends with 4 neighbouring rows by 8 neighbouring columns of each 32×32 square of C.

#include "04_column_major/lib/main_loop.cuh"
#include "04_column_major/lib/ptx.cuh"
#include "04_column_major/lib/split.cuh"

namespace course::gemm {

// Loads four lines at a lane's four indices along K. Of each eight, lane t takes 2t and 2t + 1, and
// not t and t + 4, so that the lanes which load together use different banks.
template <int kLines>
__device__ __forceinline__ void fetch_square(float (&values)[4][4], const SharedTile<kLines>& tile,
                                             int line) {
#pragma unroll
  for (int i = 0; i < 4; ++i)
    fetch<0>(values[i], &tile[i / 2 * 8 + threadIdx.x % 4 * 2 + i % 2][line]);
}

// Adds one round of the loop to a fragment of C. A round has two fragments of A, and two of B.
__device__ __forceinline__ void three_products(float (&c)[4], const SplitFragment<4> (&a)[2],
                                               const SplitFragment<2> (&b)[2]) {
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    ptx::mma(c, a[i].low, b[i].high);
    ptx::mma(c, a[i].high, b[i].low);
  }
#pragma unroll
  for (int i = 0; i < 2; ++i) ptx::mma(c, a[i].high, b[i].high);
}

template <class Tile, class A, class B, class Epilogue>
__global__ void __launch_bounds__(Tile::kThreads, Tile::kSplitResident)
    multiply_split(const Plan plan, const A a, const B b, const Epilogue epilogue,
                   const PartialSums partial) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  static_assert(kDepth == 16 && Tile::kWarpRows == 32);
  __shared__ __align__(16) SharedTile<Tile::kRows> a_tiles[2];
  __shared__ __align__(16) SharedTile<Tile::kCols> b_tiles[2];

  const Share<Tile> share(plan);
  constexpr int kWarpsAcross = Tile::kCols / Tile::kWarpCols, kSquares = Tile::kWarpCols / 32;
  const int warp = threadIdx.x / 32, g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
  const int y = warp / kWarpsAcross * 32, x = warp % kWarpsAcross * Tile::kWarpCols;

  LoaderOf<A, Tile::kRows, Tile> a_loader(a, share.product, share.top, share.first_k);
  LoaderOf<B, Tile::kCols, Tile> b_loader(b, share.product, share.left, share.first_k);
  a_loader.load(a_tiles[0], share.zeros);
  b_loader.load(b_tiles[0], share.zeros);
  __pipeline_commit();

  float sums[4][8 * kSquares] = {};
  for (int to_come = (share.depth - 1) / kDepth, buffer = 0; to_come >= 0; --to_come, buffer ^= 1) {
    __pipeline_wait_prior(0);
    __syncthreads();  // These tiles have arrived, and nobody will read the others again.
    if (to_come > 0) {
      a_loader.load(a_tiles[buffer ^ 1], 0);
      b_loader.load(b_tiles[buffer ^ 1], 0);
      __pipeline_commit();
    }

    __align__(16) float values[4][4];  // [place along K][line]
    fetch_square<Tile::kRows>(values, a_tiles[buffer], y + 4 * g);
    SplitFragment<4> of_a[2][2];  // [pair of lines][eight of K]
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      const int place = i / 4, line = i % 4;
      of_a[line / 2][place / 2].set(place % 2 * 2 + line % 2, values[place][line]);
    }
#pragma unroll
    for (int j = 0; j < 4 * kSquares; ++j) {
      if (j % 4 == 0) fetch_square<Tile::kCols>(values, b_tiles[buffer], x + 8 * j + 4 * g);
      SplitFragment<2> of_b[2];
#pragma unroll
      for (int place = 0; place < 4; ++place) of_b[place / 2].set(place % 2, values[place][j % 4]);
#pragma unroll
      for (int pair = 0; pair < 2; ++pair) {
        float c[4] = {};
        three_products(c, of_a[pair], of_b);
#pragma unroll
        for (int i = 0; i < 4; ++i) sums[2 * pair + i / 2][j / 4 * 8 + i % 2 * 4 + j % 4] += c[i];
      }
    }
  }

#pragma unroll
  for (int r = 0; r < 4; ++r) {
#pragma unroll
    for (int s = 0; s < 8 * kSquares; s += 4) {
      share.deliver(plan, epilogue, partial, y + 4 * g + r, x + s / 8 * 32 + 8 * t + s % 8,
                    &sums[r][s]);
    }
  }
#endif
}

}  // namespace course::gemm
