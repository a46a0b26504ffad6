// Step 10: FP32 accuracy from three FP16 products.
//
// FP16 has the same 11 significant bits as TF32, and tensor cores take it twice as fast. What it
// lacks is range: halves.cuh scales the operands into it, and losses.hpp says whether that worked.
// The kernel is step 6's, with step 8's arithmetic. It is for large products of any shape.

#include <cmath>

#include "04_column_major/lib/hopper/halves.cuh"
#include "04_column_major/lib/hopper/pipeline.cuh"
#include "04_column_major/lib/hopper/roles.cuh"
#include "04_column_major/lib/hopper/splits.hpp"
#include "04_column_major/lib/hopper/warp_group.cuh"
#include "04_column_major/lib/matrices.cuh"
#include "04_column_major/lib/tile_order.cuh"

namespace course::hopper {
namespace {

// A block's tile has the lines of one panel of A and of two panels of B. A cluster is a pair of
// blocks, which use the same panels of B. A block has one producer and two consumers, each of 128
// threads. A stage holds one panel, and seven stages fill the shared memory.
constexpr int kLines = HalfPanel::kLines, kSteps = HalfPanel::kDepth / 16;
constexpr int kStages = 7, kPair = 2;
using Ring = Pipeline<HalfPanel, kStages, /*kPaired=*/true>;
using BlockRoles = Roles<kLines, /*kResident=*/1, /*kProducerRegisters=*/24>;

__device__ __forceinline__ void produce(Ring& ring, const Halves& a, const Halves& b,
                                        const TileOrder& tiles) {
  const int rank = blockIdx.x % kPair;
  unsigned turn = 0;
  for (int index = blockIdx.x / kPair; index < tiles.count(); index += gridDim.x / kPair) {
    const TileOrder::Place tile = tiles[index];
    for (int panel = 0; panel < a.deep; ++panel) {
      ring.fill(turn++, [&](HalfPanel& stage, ptx::Mbarrier& barrier) {
        ptx::bulk_copy(stage, a.at(kPair * tile.row + rank, panel), barrier);
      });
      for (int side = 0; side < 2; ++side) {
        ring.fill(turn++, [&](HalfPanel& stage, ptx::Mbarrier& barrier) {
          const HalfPanel& from = b.at(2 * tile.col + side, panel);
          ptx::bulk_copy_multicast(rank ? stage.low : stage.high, rank ? from.low : from.high,
                                   barrier);
        });
      }
    }
  }
}

// This holds a warpgroup's 64 rows of one panel of A. They stay in registers for both panels of B.
struct FragmentsOfHalves {
  __device__ __forceinline__ FragmentsOfHalves(const HalfPanel& panel, int top) {
    const int lane = threadIdx.x % 32, line = top + threadIdx.x / 32 % 4 * 16 + lane % 16;
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      ptx::ldmatrix(high[step], panel.high[2 * step + lane / 16][line]);
      ptx::ldmatrix(low[step], panel.low[2 * step + lane / 16][line]);
    }
  }

  unsigned high[kSteps][4], low[kSteps][4];
};

__device__ __forceinline__ void three_products(float (&part)[kLines / 2],
                                               const FragmentsOfHalves& a, const HalfPanel& b) {
  ptx::wgmma_fence();
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {  // The small terms go first.
    ptx::wgmma_fp16(part, a.low[step], ptx::descriptor_no_swizzle(&b.high[2 * step]), step > 0);
    ptx::wgmma_fp16(part, a.high[step], ptx::descriptor_no_swizzle(&b.low[2 * step]), true);
  }
#pragma unroll
  for (int step = 0; step < kSteps; ++step)
    ptx::wgmma_fp16(part, a.high[step], ptx::descriptor_no_swizzle(&b.high[2 * step]), true);
  ptx::wgmma_commit_group();
  ptx::wgmma_wait_group<0>(part);
}

__device__ __forceinline__ void consume(Ring& ring, const Halves& a, const Halves& b,
                                        const TileOrder& tiles, int m,
                                        const gemm::Scaled& epilogue) {
  const int top = (threadIdx.x / 128 - 1) * 64;
  unsigned turn = 0;
  for (int index = blockIdx.x / kPair; index < tiles.count(); index += gridDim.x / kPair) {
    float sums[2][kLines / 2] = {}, part[kLines / 2] = {};
    for (const unsigned end = turn + 3 * a.deep; turn != end; turn += 3) {
      const FragmentsOfHalves of_a(ring.consumer_wait(turn), top);
#pragma unroll
      for (int side = 0; side < 2; ++side) {
        three_products(part, of_a, ring.consumer_wait(turn + 1 + side));
        if (side == 0) ring.consumer_release(turn);
        ring.consumer_release(turn + 1 + side);
#pragma unroll
        for (int i = 0; i < kLines / 2; ++i) sums[side][i] += part[i];
      }
    }

    const TileOrder::Place tile = tiles[index];
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      for_each_four(sums[side], [&](int y, int x, const float(&four)[4]) {
        const int row = (kPair * tile.row + blockIdx.x % kPair) * kLines + top + y;
        const int col = (2 * tile.col + side) * kLines + x;
        const float of_row = __ldg(&a.unscale[row]);
        const float4 of_col = __ldg(reinterpret_cast<const float4*>(&b.unscale[col]));
        if (row >= m || col >= epilogue.cols) return;
        epilogue(0, row, col,
                 make_float4(four[0] * (of_row * of_col.x), four[1] * (of_row * of_col.y),
                             four[2] * (of_row * of_col.z), four[3] * (of_row * of_col.w)));
      });
    }
  }
}

__global__ void __cluster_dims__(kPair, 1, 1) __launch_bounds__(BlockRoles::kThreads, 1)
    multiply_halves(const Halves a, const Halves b, const TileOrder tiles, int m,
                    const gemm::Scaled epilogue, const IfLossy lossy) {
  if (lossy.holds()) return;
  auto& ring = dynamic_shared<Ring>();
  ring.init(BlockRoles::kConsumerWarps);
  if (threadIdx.x < 32 * kProducerWarps) {
    BlockRoles::become_producer();
    if (threadIdx.x < 32 && ptx::elect_one()) produce(ring, a, b, tiles);
  } else {
    BlockRoles::become_consumer();
    consume(ring, a, b, tiles, m, epilogue);
  }
  ring.finish();
}

// Both operands have an even number of tiles, so that clusters need no guards.
Halves halves_of(int lines, int k) {
  return {.tiles = ((lines - 1) / (2 * kLines) + 1) * 2, .deep = (k - 1) / HalfPanel::kDepth + 1};
}

std::size_t bytes_of(const Halves& x) {
  return x.tiles * (x.deep * sizeof(HalfPanel) + kLines * sizeof(float));
}

template <bool kRows, int kAtOnce, int kBlock>
void launch_split(const Operand& x, const Halves& out, Losses* losses, cudaStream_t stream) {
  split_lines<kRows, kAtOnce, kBlock>
      <<<out.tiles*(kLines / kAtOnce), kBlock, 0, stream>>>(x, out, losses);
}

Halves split(const Operand& x, std::byte* space, Losses* losses, cudaStream_t stream) {
  Halves out = halves_of(x.lines, x.k);
  out.panels = reinterpret_cast<HalfPanel*>(space);
  out.unscale = reinterpret_cast<float*>(out.panels + out.tiles * out.deep);
  (x.lines_are_rows ? launch_split<true, 4, 512> : launch_split<false, 32, 1024>)(x, out, losses,
                                                                                  stream);
  return out;
}

// The losses take this much at the start of the workspace. As much again is needed to align them.
constexpr std::size_t kHead = 128;

}  // namespace

double SplitFp16::cycles() const {
  // These cycles are for one round of the loop, for a tile's start and end, and for the launches.
  // The first pass writes the workspace at kBytesPerCycle.
  constexpr double kPanel = 4200, kEnds = 15000, kLaunches = 35000, kBytesPerCycle = 550;
  // With few lines, the first pass cannot fill the GPU. Its blocks then take this long for each
  // panel.
  constexpr double kSplitPanel = 500;
  const GemmCall& call = tf32.call;
  const Halves a = halves_of(call.m, call.k), b = halves_of(call.n, call.k);
  const double processors = gemm::device_attribute(cudaDevAttrMultiProcessorCount);
  const double rounds = std::ceil(0.5 * a.tiles * b.tiles / processors);
  const double splitting =
      std::max((bytes_of(a) + bytes_of(b)) / kBytesPerCycle, 2 * a.deep * kSplitPanel);
  return rounds * (a.deep * kPanel + kEnds) + splitting + kLaunches;
}

std::size_t SplitFp16::bytes() const {
  const GemmCall& call = tf32.call;
  return 2 * kHead + std::max(tf32.bytes(), bytes_of(halves_of(call.m, call.k)) +
                                                bytes_of(halves_of(call.n, call.k)));
}

void SplitFp16::launch(void* workspace, cudaStream_t stream) const {
  const GemmCall& call = tf32.call;
  auto* const losses = gemm::aligned<Losses, kHead>(workspace);
  auto* const space = reinterpret_cast<std::byte*>(losses) + kHead;
  check(cudaMemsetAsync(losses, 0, 2 * sizeof(Losses), stream), "clearing the split's counts");
  const Halves a =
      split({call.a, call.lda, call.m, call.k, call.op_a == Op::kNone}, space, losses, stream);
  const Halves b = split({call.b, call.ldb, call.n, call.k, call.op_b == Op::kTranspose},
                         space + bytes_of(a), losses + 1, stream);

  const TileOrder tiles(a.tiles / kPair, b.tiles / 2, 8);
  const int clusters =
      std::min(tiles.count(), gemm::device_attribute(cudaDevAttrMultiProcessorCount) / kPair);
  const IfLossy lossy{losses, call.k};
  multiply_halves<<<kPair * clusters, BlockRoles::kThreads,
                    reserve_shared(multiply_halves, sizeof(Ring)), stream>>>(
      a, b, tiles, call.m, gemm::Scaled({call.c, call.ldc}, call.n, call.alpha, call.beta), lossy);
  check_launch("launching the GEMM in FP16 halves");
  tf32.launch(space, stream, lossy);
}

}  // namespace course::hopper
