#pragma once

// This is the main loop behind sgemm and the convolutions of later chapters.
//
// It is chapter 03's last step with two blanks left in it: where the operands come from, and what
// becomes of the sums. shared/main_loop.cuh describes both. A *line* is a row of A, or a column of
// B.

#include <cuda_pipeline.h>

#include "04_column_major/lib/slices.cuh"
#include "04_column_major/lib/tiles.hpp"

namespace course::gemm {

// Each row has 4 floats of padding. A warp that stores 8 values of each of 4 lines then touches
// every bank once.
template <int kLines>
using SharedTile = float[kDepth][kLines + 4];

template <class Operand, int kLines, class Tile>
using LoaderOf = typename Operand::template Loader<kLines, Tile::kThreads>;

template <int kFloats>
__device__ __forceinline__ void copy_or_zero(float* to, const float* from, bool exists) {
  if (exists) {
    __pipeline_memcpy_async(to, from, kFloats * sizeof(float));
  } else {
    for (int i = 0; i < kFloats; ++i) to[i] = 0;
  }
}

// Loads a thread's values from one row of a shared tile, in groups of four that are kApart floats
// apart.
template <int kApart, int kCount>
__device__ __forceinline__ void fetch(float (&values)[kCount], const float* first) {
#pragma unroll
  for (int i = 0; i < kCount; i += 4) {
    reinterpret_cast<float4&>(values[i]) = reinterpret_cast<const float4&>(first[i / 4 * kApart]);
  }
}

// This is what a plan gives to one block: one slice of K, for one tile of one product.
template <class Tile>
struct Share {
  __device__ explicit Share(const Plan& plan) {
    const unsigned tiles = plan.down * plan.across, tile = blockIdx.x % tiles;
    split = blockIdx.x / tiles % plan.splits;
    product = blockIdx.x / tiles / plan.splits;
    // Tiles are numbered down bands of 2048 rows. Blocks that run together then find each other's A
    // and B in the L2.
    constexpr unsigned kBand = 2048 / Tile::kRows;
    const unsigned band = tile / plan.across / kBand * kBand, in_band = tile - band * plan.across;
    const unsigned height = min(kBand, plan.down - band);
    top = (band + in_band % height) * Tile::kRows;
    left = in_band / height * Tile::kCols;

    // If the slice is not a multiple of kDepth, the incomplete round comes first, filled up with
    // `zeros`. The other rounds then need no guards.
    depth = min(plan.slice, plan.k - split * plan.slice);
    zeros = kDepth - 1 - (depth - 1) % kDepth;
    first_k = split * plan.slice - zeros;
  }

  // Stores four sums, from (y, x) of the tile on: through the epilogue, or into the workspace if K
  // is split.
  template <class Epilogue>
  __device__ void deliver(const Plan& plan, const Epilogue& epilogue, const PartialSums& partial,
                          int y, int x, const float* sums) const {
    const int row = top + y, col = left + x;
    if (row >= plan.m || col >= plan.n) return;
    // Adding 0 makes new values. The sums themselves need not then sit in four neighbouring
    // registers, and the compiler is free to place them where the loop reads them fastest.
    const float4 four = make_float4(sums[0] + 0.0F, sums[1] + 0.0F, sums[2] + 0.0F, sums[3] + 0.0F);
    if (plan.splits == 1) {
      epilogue(product, row, col, four);
    } else {
      partial.row(plan, split, product, row)[col / 4] = four;
    }
  }

  int product, split, top, left;
  int first_k, zeros, depth;
};

template <class Tile, class A, class B, class Epilogue>
__global__ void __launch_bounds__(Tile::kThreads, Tile::kResident)
    multiply(const Plan plan, const A a, const B b, const Epilogue epilogue,
             const PartialSums partial) {
  __shared__ __align__(16) SharedTile<Tile::kRows> a_tiles[2];
  __shared__ __align__(16) SharedTile<Tile::kCols> b_tiles[2];

  const Share<Tile> share(plan);
  constexpr int kWarpsAcross = Tile::kCols / Tile::kWarpCols;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int y = warp / kWarpsAcross * Tile::kWarpRows + (lane / 16 * 2 + lane % 2) * 4;
  const int x = warp % kWarpsAcross * Tile::kWarpCols + (lane / 2 % 8) * 4;

  LoaderOf<A, Tile::kRows, Tile> a_loader(a, share.product, share.top, share.first_k);
  LoaderOf<B, Tile::kCols, Tile> b_loader(b, share.product, share.left, share.first_k);
  a_loader.load(a_tiles[0], share.zeros);
  b_loader.load(b_tiles[0], share.zeros);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();  // Every thread's first copies have arrived.

  // Registers are double-buffered too: the values for i + 1 arrive while those for i are used.
  __align__(16) float a_values[2][Tile::kThreadRows], b_values[2][Tile::kThreadCols];
  fetch<16>(a_values[0], &a_tiles[0][0][y]);
  fetch<32>(b_values[0], &b_tiles[0][0][x]);

  float sums[Tile::kThreadRows][Tile::kThreadCols] = {};
  for (int to_come = (share.depth - 1) / kDepth, buffer = 0; to_come >= 0; --to_come) {
    const auto load_b = [&] {
      b_loader.load(b_tiles[buffer ^ 1], 0);
      __pipeline_commit();
    };
    if (to_come > 0) {
      a_loader.load(a_tiles[buffer ^ 1], 0);
      if (A::kHeadStart == 0) load_b();
    }
#pragma unroll
    for (int i = 0; i < kDepth; ++i) {
      if constexpr (A::kHeadStart > 0) {
        if (i == A::kHeadStart && to_come > 0) load_b();
      }
      if (i == kDepth - 1) {
        __pipeline_wait_prior(0);
        __syncthreads();  // The next tiles have arrived, and nobody will read these again.
        if (to_come > 0) buffer ^= 1;
      }
      fetch<16>(a_values[(i + 1) % 2], &a_tiles[buffer][(i + 1) % kDepth][y]);
      fetch<32>(b_values[(i + 1) % 2], &b_tiles[buffer][(i + 1) % kDepth][x]);
      // We go along one row of sums, and back along the next. Each product then has a factor in
      // common with the one before. The hardware keeps that factor, and need not read its register
      // again.
#pragma unroll
      for (int r = 0; r < Tile::kThreadRows; ++r) {
#pragma unroll
        for (int step = 0; step < Tile::kThreadCols; ++step) {
          const int s = r % 2 == 0 ? step : Tile::kThreadCols - 1 - step;
          sums[r][s] += a_values[i % 2][r] * b_values[i % 2][s];
        }
      }
    }
  }

#pragma unroll
  for (int r = 0; r < Tile::kThreadRows; ++r) {
#pragma unroll
    for (int s = 0; s < Tile::kThreadCols; s += 4) {
      share.deliver(plan, epilogue, partial, y + r / 4 * 16 + r % 4, x + s / 4 * 32, &sums[r][s]);
    }
  }
}

}  // namespace course::gemm
