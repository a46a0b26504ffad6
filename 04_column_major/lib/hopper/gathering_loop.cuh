#pragma once

// The gathering loop is the split (split.cuh) with no first pass over A. It serves convolutions,
// batches, and products that are too small or too thin to repay the packing of steps 9 and 10.
// tensor_cores/shapes.md is its lesson. Read the files in this order:
//
//   operands.cuh, gather.cuh   how a lane finds and loads its entries; line, run and panel
//   this file                  the kernel, from multiply_gathered() upwards
//   gathered_tf32.cuh          the simpler arithmetic
//   gathered_fp16.cuh          the faster one, with line_scales.cuh, packed_b.cuh and outliers.cuh
//
// The first warpgroup of a block is the *producer*. It brings panels of B into a ring of *stages*,
// which are buffers in shared memory. Each further warpgroup is a *consumer* with 64 rows of the
// tile. It gathers A into its registers, splits it, and multiplies it by the stage.
//
// The block works through one *piece* after another. A piece is the panels of one tile that the
// schedule gives to this block (tile_scheduler.cuh).
//
// A tile's `Split` is its arithmetic, and has three functions:
//
//   prepare()     runs on the host; launches any first pass, and returns B as the kernel takes it
//   produce()     does all of the producer's work
//   add_panel()   does a consumer's work on one panel: sums += A·B

#include "04_column_major/lib/gathered_schedule.hpp"
#include "04_column_major/lib/hopper/gathered_fp16.cuh"
#include "04_column_major/lib/hopper/gathered_tf32.cuh"
#include "04_column_major/lib/hopper/roles.cuh"
#include "04_column_major/lib/hopper/stream_k.cuh"
#include "04_column_major/lib/matrices.cuh"
#include "04_column_major/lib/output_row.cuh"

namespace course::hopper {

template <int kIndex>
struct GatheredTile {
  static constexpr TileShape kShape = kTileShapes[kIndex];
  static constexpr int kRows = kShape.rows, kCols = kShape.cols, kResident = kShape.resident;
  using Split = std::conditional_t<kShape.in_fp16, GatheredFp16<kCols>, GatheredTf32<kCols>>;
  using Roles = hopper::Roles<kRows, kResident, Split::kProducerRegisters>;
};

// RowsOfA holds a consumer lane's two rows of A, one panel at a time. It starts to load the next
// panel as soon as this one has been split, so the loads overlap with the arithmetic.
template <class Tile, class A>
class RowsOfA {
  using Gatherer = hopper::Gatherer<A, Role::kA, Tile::Split::kValues>;
  static constexpr int kDepth = 4 * Tile::Split::kValues;

 public:
  __device__ __forceinline__ RowsOfA(const A& a, const TileScheduler& scheduler, const Piece& now)
      : a_(a), scheduler_(scheduler), now_(now) {
    gatherer_.aim_at(a, now.product, top_of(now));
    gatherer_.load(a, values, now.first_k);
  }

  // Returns which row of the product is the lane's row 0 or 1.
  __device__ int row(int i) const { return top_of(now_) + Gatherer::line(i); }

  // Starts to load the next panel into `values`. That panel may be the first of the next piece.
  // After the last piece it lies beyond the end of K, so the loads bring zeros.
  __device__ __forceinline__ void load_next() {
    int next_k = first_k() + kDepth;
    if (panel + 1 == now_.panels) {
      const Piece then = scheduler_.after(now_);
      gatherer_.aim_at(a_, then.product, top_of(then));
      next_k = then.first_k;
    }
    gatherer_.load(a_, values, next_k);
  }

  // Loads one value of the current panel again, for outliers.cuh. `place` is its index in the
  // panel.
  __device__ __forceinline__ float reload(int i, int place) const {
    const auto line = a_.place_of_line(now_.product, row(i));
    const auto step = a_.along_k(first_k() + place);
    return a_.is_inside(line, step) ? *a_.entry(line, step) : 0;
  }

  typename Gatherer::Values values;
  int panel = 0;  // This counts from the start of the piece.

 private:
  // Returns the warp's first row. Each warp has 16 rows, and the producer's warps come first.
  static __device__ int top_of(const Piece& piece) {
    return piece.down * Tile::kRows + (threadIdx.x / 32 - kProducerWarps) * 16;
  }
  __device__ int first_k() const { return now_.first_k + panel * kDepth; }

  const A& a_;
  const TileScheduler& scheduler_;
  const Piece& now_;
  Gatherer gatherer_;
};

// Stores a lane's finished sums: through the epilogue, or into the workspace if K is split.
template <int kCols, class Rows, class Epilogue>
__device__ __forceinline__ void deliver(const float (&sums)[kCols / 2], const Rows& rows,
                                        const Piece& piece, const gemm::Plan& plan,
                                        const Epilogue& epilogue,
                                        const gemm::PartialSums& partial) {
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const int row = rows.row(i);
    if (row >= plan.m) continue;
    float fours[kCols / 16][4];
#pragma unroll
    for (int j = 0; j < kCols / 4; ++j) fours[j / 4][j % 4] = sums[index_of_sum(i, j / 4, j % 4)];
    const gemm::OutputRow to =
        plan.splits > 1 ? gemm::OutputRow{&partial.row(plan, piece.split, piece.product, row)->x}
                        : epilogue.row(piece.product, row);
    to.store(fours, piece.across * kCols + threadIdx.x % 4 * 4, plan.n);
  }
}

// Does all of a consumer's work. The tensor cores round towards zero, so they add up only one
// panel, in `part`. Ordinary instructions add the panels, in `sums`. `turn` counts the stages.
template <class Tile, class A, class Epilogue>
__device__ __forceinline__ void consume(typename Tile::Split::Ring& ring,
                                        const TileScheduler& scheduler, const A& a,
                                        const Epilogue& epilogue, const gemm::PartialSums& partial,
                                        const Fixup& fixup) {
  Piece now = scheduler.first();
  RowsOfA<Tile, A> rows(a, scheduler, now);
  float part[Tile::kCols / 2] = {};
  for (unsigned turn = 0; now.exists(); now = scheduler.after(now)) {
    float sums[Tile::kCols / 2] = {};
    for (rows.panel = 0; rows.panel < now.panels; ++rows.panel)
      Tile::Split::add_panel(sums, part, rows, ring, turn);
    if (fixup.completes<Tile::Roles::kConsumerWarps>(sums, now, scheduler))
      deliver<Tile::kCols>(sums, rows, now, scheduler.plan, epilogue, partial);
  }
}

template <class Tile, class A, class B, class Epilogue>
__global__ void __launch_bounds__(Tile::Roles::kThreads, Tile::kResident)
    multiply_gathered(const __grid_constant__ TileScheduler scheduler, const __grid_constant__ A a,
                      const __grid_constant__ B b, const __grid_constant__ Epilogue epilogue,
                      const gemm::PartialSums partial, const Fixup fixup) {
  auto& ring = dynamic_shared<typename Tile::Split::Ring>();
  ring.init(Tile::Roles::kConsumerWarps, Tile::Split::kFillingWarps);
  ptx::griddepcontrol_wait();
  const int warp = ptx::uniform(threadIdx.x / 32);
  if (warp < kProducerWarps) {
    Tile::Roles::become_producer();
    Tile::Split::template produce<Tile::kRows>(ring, scheduler, a, b, warp);
  } else {
    Tile::Roles::become_consumer();
    consume<Tile>(ring, scheduler, a, epilogue, partial, fixup);
  }
}

// Launches the kernel for the schedule's tile. `workspace` must have schedule.workspace_bytes().
template <int kIndex = 0, class A, class B, class Epilogue>
void launch(const Schedule& schedule, const A& a, const B& b, const Epilogue& epilogue,
            void* workspace, cudaStream_t stream) {
  if constexpr (kIndex + 1 < kTileShapes.size()) {
    if (schedule.plan.tile > kIndex)
      return launch<kIndex + 1>(schedule, a, b, epilogue, workspace, stream);
  }
  using Tile = GatheredTile<kIndex>;
  void* const for_b = static_cast<std::byte*>(workspace) + schedule.sums_bytes();
  auto prepared = Tile::Split::prepare(a, b, schedule.plan, for_b, stream);
  auto* const kernel = multiply_gathered<Tile, A, decltype(prepared), Epilogue>;
  const auto partial = gemm::PartialSums::in(workspace);
  const Grid grid{dim3(schedule.blocks()), Tile::Roles::kThreads,
                  reserve_shared(kernel, sizeof(typename Tile::Split::Ring))};
  launch_dependent(kernel, grid, stream, TileScheduler(schedule), a, prepared, epilogue, partial,
                   Fixup(workspace, schedule));
  join_if_split(schedule.plan, partial, epilogue, stream);
}

// This is BLAS's epilogue for a product that may have been turned round, as Cᵀ = Bᵀ·Aᵀ.
struct MaybeTransposed {
  gemm::Scaled scaled;  // Its `cols` counts the columns that the kernel computes.
  bool transposed;

  __device__ gemm::OutputRow row(int product, int row) const {
    const auto& [c, cols, alpha, beta, wide] = scaled;
    return {transposed ? c.of(product) + row : c.row(product, row),
            transposed ? c.ld : 1,
            wide && !transposed,
            nullptr,
            alpha,
            beta};
  }
  __device__ void operator()(int product, int row, int col, float4 sums) const {
    if (!transposed) return scaled(product, row, col, sums);
    const float values[4] = {sums.x, sums.y, sums.z, sums.w};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i >= scaled.cols - col) return;
      float& entry = scaled.c.row(product, col + i)[row];
      entry = scaled.alpha * values[i] + (scaled.beta == 0 ? 0 : scaled.beta * entry);
    }
  }
};

}  // namespace course::hopper
