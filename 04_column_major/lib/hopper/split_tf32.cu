// Step 9: the split on Hopper.
//
// wgmma multiplies 64×8 by 8×128 in one instruction, reads B straight from shared memory, and runs
// while its warps do something else. TMA fills shared memory with one instruction for each panel.
// A block is two groups of four warps: while one splits and adds, the other has the tensor cores.

#include "04_column_major/lib/hopper/pipeline.cuh"
#include "04_column_major/lib/hopper/splits.hpp"
#include "04_column_major/lib/hopper/warp_group.cuh"
#include "04_column_major/lib/matrices.cuh"
#include "04_column_major/lib/tile_order.cuh"

namespace course::hopper {
namespace {

// A block computes a tile of 256×128 with two warpgroups. Three stages fill its shared memory.
constexpr int kRows = 256, kCols = 128, kThreads = 256, kStages = 3;

using PackedA = Packed<WholePanel<kRows>>;
using PackedB = Packed<SplitPanel<kCols>>;

struct Stage {
  WholePanel<kRows> a;
  SplitPanel<kCols> b;
};
using Ring = Pipeline<Stage, kStages>;

__global__ void __launch_bounds__(kThreads, 1)
    multiply_panels(const PackedA a, const PackedB b, const TileOrder tiles, int m, int n,
                    const gemm::Scaled epilogue, const IfLossy only_if) {
  if (!only_if.holds()) return;
  const TileOrder::Place tile = tiles[blockIdx.x];

  auto& pipeline = dynamic_shared<Ring>();
  pipeline.init(kThreads / 32);
  const auto fill = [&](int panel) {
    if (threadIdx.x == 0 && panel < a.deep) {
      pipeline.fill(panel, [&](Stage& stage, ptx::Mbarrier& barrier) {
        ptx::bulk_copy(stage.a, a.at(tile.row, panel), barrier);
        ptx::bulk_copy(stage.b, b.at(tile.col, panel), barrier);
      });
    }
    __syncwarp();  // wgmma needs the whole warp again.
  };
  for (int panel = 0; panel < kStages - 1; ++panel) fill(panel);

  // A group has 128 rows, and takes them 64 at a time: there are no registers for a larger `part`.
  const int top = threadIdx.x / 128 * 128;
  float sums[2][kCols / 2] = {}, part[kCols / 2] = {};
  for (int panel = 0; panel < a.deep; ++panel) {
    const Stage& stage = pipeline.consumer_wait(panel);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const FragmentsOfA of_a([&](int row, int quad) {
        return (
            &stage.a.values[quad][top + 64 * half + row_of_lane() + 8 * row].x)[threadIdx.x % 4];
      });
      add_product(sums[half], part, of_a, stage.b, [] {});
      if (half == 0) fill(panel + kStages - 1);  // By now, the other group has left that stage.
    }
    pipeline.consumer_release(panel);
  }

#pragma unroll
  for (int half = 0; half < 2; ++half) {
    for_each_four(sums[half], [&](int y, int x, const float(&four)[4]) {
      const int row = tile.row * kRows + top + 64 * half + y, col = tile.col * kCols + x;
      if (row < m && col < n)
        epilogue(0, row, col, make_float4(four[0], four[1], four[2], four[3]));
    });
  }
}

}  // namespace

double SplitTf32::cycles() const {
  // These cycles are for one panel, for a block's start and end, and for the launches. The first
  // pass writes the workspace at kBytesPerCycle.
  constexpr double kPanel = 3400, kEnds = 12000, kLaunches = 8000, kBytesPerCycle = 900;
  const PackedA a(call.m, call.k);
  const PackedB b(call.n, call.k);
  const double processors = gemm::device_attribute(cudaDevAttrMultiProcessorCount);
  const double rounds = std::ceil(1.0 * a.tiles * b.tiles / processors);
  return rounds * (a.deep * kPanel + kEnds) + bytes() / kBytesPerCycle + kLaunches;
}

std::size_t SplitTf32::bytes() const {
  return PackedA(call.m, call.k).bytes() + PackedB(call.n, call.k).bytes();
}

void SplitTf32::launch(void* workspace, cudaStream_t stream, IfLossy only_if) const {
  PackedA a(call.m, call.k);
  PackedB b(call.n, call.k);
  workspace = a.pack({call.a, call.lda, call.m, call.k, call.op_a == Op::kNone}, workspace, stream,
                     only_if);
  b.pack({call.b, call.ldb, call.n, call.k, call.op_b == Op::kTranspose}, workspace, stream,
         only_if);

  // A band (see tile_order.cuh) is 12 tiles high.
  const TileOrder tiles(a.tiles, b.tiles, 12);
  multiply_panels<<<tiles.count(), kThreads, reserve_shared(multiply_panels, sizeof(Ring)),
                    stream>>>(a, b, tiles, call.m, call.n,
                              gemm::Scaled({call.c, call.ldc}, call.n, call.alpha, call.beta),
                              only_if);
  check_launch("launching the GEMM with wgmma");
}

}  // namespace course::hopper
