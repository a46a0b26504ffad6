#pragma once

// This is step 3 of the tensor-core lesson, for BF16 or bytes, and with any epilogue. It serves
// GPUs without wgmma. Each row of the grid takes one product of a batch.

#include <type_traits>

#include "04_column_major/lib/narrow/store.cuh"
#include "04_column_major/lib/ptx.cuh"
#include "04_column_major/lib/tile_order.cuh"

namespace course::narrow {

// Four warps compute a tile of 128×128. The ring in shared memory has three stages.
constexpr int kTile = 128, kThreads = 128, kStages = 3;

// A stage has 8 chunks of 16 bytes from each row of A and each column of B.
struct Stage {
  uint4 a[kTile][8], b[kTile][8];
};

template <class Epilogue>
__global__ void __launch_bounds__(kThreads, 2)
    multiply_by_mma(const Products<Epilogue> p, const TileOrder tiles) {
  using Sum = typename Epilogue::Sum;
  extern __shared__ uint4 memory[];
  Stage* const stages = reinterpret_cast<Stage*>(memory);
  const TileOrder::Place tile = tiles[blockIdx.x];
  const int top = tile.row * kTile, left = tile.col * kTile;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, y = warp / 2 * 64, x = warp % 2 * 64;
  const uint4 *const a = p.a.chunks_of(blockIdx.y), *const b = p.b.chunks_of(blockIdx.y);
  const std::int64_t a_pitch = p.a.pitch(), b_pitch = p.b.pitch();
  const int chunks = p.a.chunks();

  const auto start_copies = [&](int round) {
    Stage& stage = stages[round % kStages];
    const int chunk = threadIdx.x % 8, at = 8 * round + chunk;
#pragma unroll
    for (int pass = 0; pass < kTile; pass += kThreads / 8) {
      const int i = pass + threadIdx.x / 8;
      ptx::copy_or_zero(stage.a[i][chunk ^ i % 8], a + (top + i) * a_pitch + at,
                        top + i < p.a.lines && at < chunks);
      ptx::copy_or_zero(stage.b[i][chunk ^ i % 8], b + (left + i) * b_pitch + at,
                        left + i < p.b.lines && at < chunks);
    }
    __pipeline_commit();
  };

  Sum sums[4][8 * 4] = {};
  for (int round = 0; round < kStages - 1; ++round) start_copies(round);
  for (int round = 0; 8 * round < chunks; ++round) {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();  // This round's stage has arrived, and nobody will read the last one's again.
    const Stage& stage = stages[round % kStages];
#pragma unroll
    for (int chunk = 0; chunk < 8; chunk += 2) {
      unsigned of_a[4][4], of_b[4][4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        ptx::ldmatrix(of_a[i], stage.a[y + 16 * i + lane % 16][(chunk + lane / 16) ^ lane % 8]);
        ptx::ldmatrix(
            of_b[i],
            stage.b[x + 16 * i + lane / 16 * 8 + lane % 8][(chunk + lane / 8 % 2) ^ lane % 8]);
      }
      if (chunk == 0) start_copies(round + kStages - 1);
#pragma unroll
      for (int r = 0; r < 4; ++r) {
#pragma unroll
        for (int s = 0; s < 8; ++s) {
          auto& c = reinterpret_cast<Sum(&)[4]>(sums[r][4 * s]);
          const unsigned* two = &of_b[s / 2][s % 2 * 2];
          if constexpr (std::is_integral_v<Sum>) {
            ptx::mma_u8(c, of_a[r], two[0], two[1]);
          } else {
            ptx::mma_bf16(c, of_a[r], two[0], two[1]);
          }
        }
      }
    }
  }

  __pipeline_wait_prior(0);
  __syncthreads();  // The stages are free, and their memory serves for storing.
  const Epilogue epilogue = p.epilogue.of_product(blockIdx.y);
#pragma unroll
  for (int r = 0; r < 4; ++r)
    store_rows(sums[r], top + y + 16 * r, left + x, epilogue,
               reinterpret_cast<Staging*>(memory)[warp]);
}

}  // namespace course::narrow
