// Step 6: two blocks share their tile of B. For large products of BF16 or of bytes.
//
// It is step 5, in clusters of two blocks that take tiles one above the other. Each fetches half of
// B's tile, and TMA delivers it to both. That takes a third off the traffic from the L2.

#include <algorithm>
#include <type_traits>

#include "04_column_major/lib/hopper/pipeline.cuh"
#include "04_column_major/lib/hopper/tensor_map.hpp"
#include "04_column_major/lib/hopper/wgmma.cuh"
#include "04_column_major/lib/narrow/store.cuh"
#include "04_column_major/lib/plan.hpp"
#include "04_column_major/lib/tile_order.cuh"

namespace course::narrow {
namespace {

constexpr int kRows = 128, kCols = 256, kThreads = 3 * 128, kStages = 4;

struct Stage {
  uint4 a[kRows][8], b[kCols][8];
};
using Ring = hopper::Pipeline<Stage, kStages, true, /*kLanesRead=*/false>;

template <class Epilogue>
__global__ void __cluster_dims__(2, 1, 1) __launch_bounds__(kThreads, 1)
    multiply_in_pairs(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                      int rounds, const TileOrder tiles, const Epilogue epilogue) {
  using Sum = typename Epilogue::Sum;
  __shared__ Staging stagings[8];
  Ring& ring = Ring::of_block(8);
  const int rank = blockIdx.x % 2, warp = threadIdx.x / 32 - 4;
  unsigned turn = 0;

  if (warp < 0) {
    ptx::lower_registers_to<40>();
    for (int index = blockIdx.x / 2; threadIdx.x < 32 && index < tiles.count();
         index += gridDim.x / 2) {
      const TileOrder::Place tile = tiles[index];
      for (int round = 0; round < rounds; ++round) {
        ring.fill(turn++, [&](Stage& stage, ptx::Barrier& barrier) {
          const int half = rank * kCols / 2;
          ptx::copy_box(stage.a, a, (2 * tile.row + rank) * kRows, 128 * round, barrier);
          ptx::copy_box_to_both(stage.b[half], b, tile.col * kCols + half, 128 * round, barrier);
        });
      }
    }
  } else {
    ptx::raise_registers_to<232>();
    Sum sums[kCols / 2] = {};
    for (int index = blockIdx.x / 2; index < tiles.count(); index += gridDim.x / 2) {
      for (int round = 0; round < rounds; ++round, ++turn) {
        const Stage& stage = ring.wait_for(turn);
        ptx::begin_batch();
#pragma unroll
        for (int chunk = 0; chunk < 8; chunk += 2) {
          const ptx::Descriptor of_a = ptx::swizzled(stage.a[warp / 4 * 64][chunk]),
                                of_b = ptx::swizzled(stage.b[0][chunk]);
          if constexpr (std::is_integral_v<Sum>) {
            ptx::wgmma_u8(sums, of_a, of_b, round + chunk > 0);
          } else {
            ptx::wgmma_bf16(sums, of_a, of_b, round + chunk > 0);
          }
        }
        ptx::end_batch();
        ptx::wait_for_batches<1>(sums);
        if (round > 0) ring.release(turn - 1);
      }
      ptx::wait_for_batches<0>(sums);
      ring.release(turn - 1);
      const TileOrder::Place tile = tiles[index];
      store_rows(sums, (2 * tile.row + rank) * kRows + 16 * warp, tile.col * kCols, epilogue,
                 stagings[warp]);
    }
  }
  ptx::sync_cluster();  // A block's barriers must last while the other may still arrive at them.
}

}  // namespace

template <class Epilogue>
void launch_on_hopper(const Lines& a, const Lines& b, const Epilogue& epilogue,
                      cudaStream_t stream) {
  const auto map_of = [](const Lines& x) {
    return hopper::tensor_map(x.data, x.count, 16ULL * x.chunks, 16 * x.pitch, kRows);
  };
  const TileOrder tiles{(a.count - 1) / (2 * kRows) + 1, (b.count - 1) / kCols + 1, 8};
  const int clusters =
      std::min(tiles.count(), gemm::device_attribute(cudaDevAttrMultiProcessorCount) / 2);
  multiply_in_pairs<<<2 * clusters, kThreads, Ring::reserve_for(multiply_in_pairs<Epilogue>),
                      stream>>>(map_of(a), map_of(b), (a.chunks + 7) / 8, tiles, epilogue);
  check_launch("launching the GEMM with wgmma");
}

template void launch_on_hopper(const Lines&, const Lines&, const Rounded<float>&, cudaStream_t);
template void launch_on_hopper(const Lines&, const Lines&, const Rounded<__nv_bfloat16>&,
                               cudaStream_t);
template void launch_on_hopper(const Lines&, const Lines&, const Requantized&, cudaStream_t);

}  // namespace course::narrow
