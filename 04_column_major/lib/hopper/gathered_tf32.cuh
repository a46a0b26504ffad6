#pragma once

// This is the gathering loop's arithmetic in TF32. It takes step 9's three products, but it needs
// no first pass: the producer gathers B, splits it, and stores it in the order that wgmma reads.

#include "04_column_major/lib/hopper/gather.cuh"
#include "04_column_major/lib/hopper/pipeline.cuh"
#include "04_column_major/lib/hopper/tile_scheduler.cuh"
#include "04_column_major/lib/hopper/warp_group.cuh"

namespace course::hopper {

template <int kCols>
struct GatheredTf32 {
  static constexpr int kValues = kQuads;  // A lane has 8 of a line's 32 values.
  // One warp fills each slab of a stage. The producer needs registers for 32 values of B.
  static constexpr int kFillingWarps = kCols / kSlab, kProducerRegisters = 64;
  // The ring has 4 stages. Only wgmma reads them, so one lane can release a stage for its warp.
  using Ring = Pipeline<SplitPanel<kCols>, 4, false, /*kLanesRead=*/false>;

  template <class A, class B>
  static B prepare(const A& /*a*/, const B& b, const gemm::Plan& /*plan*/, void* /*space*/,
                   cudaStream_t /*stream*/) {
    return b;
  }

  template <int kRows, class A, class First, class Second>
  static __device__ __forceinline__ void produce(Ring& ring, const TileScheduler& scheduler,
                                                 const A& a, const OneOf<First, Second>& b,
                                                 int warp) {
    b.is_first ? produce<kRows>(ring, scheduler, a, b.first, warp)
               : produce<kRows>(ring, scheduler, a, b.second, warp);
  }

  // Each warp gathers one slab. A *team* is the warps that fill one stage together. If a tile has
  // fewer than four slabs, there are several teams, and they take the panels in turn. The number of
  // teams divides the number of stages, so a stage is always filled by the same team.
  template <int kRows, class A, class B>
  static __device__ __forceinline__ void produce(Ring& ring, const TileScheduler& scheduler,
                                                 const A& a, const B& b, int warp) {
    using Gatherer = hopper::Gatherer<B, Role::kB, kValues>;
    constexpr int kTeams = 4 / kFillingWarps;
    const int left = warp % kFillingWarps * kSlab, team = warp / kFillingWarps;
    const int first_row = left + stored_row(Gatherer::line(0));
    unsigned turn = 0;
    for (Piece now = scheduler.first(); now.exists(); now = scheduler.after(now)) {
      Gatherer gatherer;
      gatherer.aim_at(b, now.product, now.across * kCols + left);
      for (int panel = 0; panel < now.panels; ++panel, ++turn) {
        if (turn % kTeams != team) continue;
        typename Gatherer::Values values;
        gatherer.load(b, values, now.first_k + panel * kDepth);
        // If no other tile reads this A, it is still in DRAM, and the producer is early enough to
        // ask for it. The narrowest tile has only one warp for that, which would take too long.
        if constexpr (A::kIsMatrix && kFillingWarps > 1) {
          if (scheduler.plan.across == 1) {
            prefetch_panel<kRows, kDepth, kCols>(a, now.product, now.down * kRows,
                                                 now.first_k + panel * kDepth, threadIdx.x % kCols);
          }
        }
        ring.fill_by_lanes(turn, [&](SplitPanel<kCols>& stage) {
#pragma unroll
          for (int i = 0; i < 4 * kQuads; ++i) {
            const int line = i / kQuads, quad = i % kQuads;
            stage.set(quad, first_row + stored_row(line), Gatherer::member(), values[line][quad]);
          }
        });
      }
    }
  }

  template <class Rows>
  static __device__ __forceinline__ void add_panel(float* sums, float (&part)[kCols / 2], Rows& a,
                                                   Ring& ring, unsigned& turn) {
    const FragmentsOfA of_a([&](int row, int quad) { return a.values[row][quad]; });
    add_product(sums, part, of_a, ring.consumer_wait(turn), [&] { a.load_next(); });
    ring.consumer_release(turn++);
  }
};

}  // namespace course::hopper
