// Step 6: the library's kernel for BF16 and for bytes, at any shape and in any batch.
//
// It is step 5, with a choice of tiles, and with a Schedule in place of the loop over them.
// schedule.hpp defines panel and worker, tile_scheduler.cuh piece, and pipeline.cuh stage.
//
// For the largest products, two blocks form a cluster and take tiles one above the other. Each
// block fetches half of B's panel, and TMA delivers that half to both. This saves a third of the
// traffic from the L2.

#include <type_traits>

#include "04_column_major/lib/hopper/byte_transposer.cuh"
#include "04_column_major/lib/hopper/line_sums.cuh"
#include "04_column_major/lib/hopper/narrow.hpp"
#include "04_column_major/lib/hopper/narrow_stores.cuh"
#include "04_column_major/lib/hopper/pipeline.cuh"
#include "04_column_major/lib/hopper/roles.cuh"
#include "04_column_major/lib/hopper/stream_k.cuh"

namespace course::narrow {
namespace {

using hopper::Piece;
using ptx::Major;

template <int kIndex>
struct Tile {
  static constexpr TileShape kShape = kTileShapes[kIndex];
  static constexpr int kRows = kShape.rows, kCols = kShape.cols;
  static constexpr int kBoxes = kShape.boxes, kResident = kShape.resident;
  static constexpr bool kPaired = kShape.cluster == 2;
  using Roles = hopper::Roles<kRows, kResident, /*kProducerRegisters=*/40>;
  static constexpr int kWarps = Roles::kConsumerWarps;

  using Stage = StageRow[kRows + kCols];  // A stage has A's lines, and then B's.
  using Ring = hopper::Pipeline<Stage, kShape.stages, kPaired, /*kLanesRead=*/false>;
  using State = typename Ring::State;
  struct Shared {
    Staging boxes[kWarps][kBoxes];
    Ring ring;
    typename LineSums<kRows, kCols>::Terms line_terms;
  };
};

// LastStep is what remains of an epilogue after LineSums has dealt with the offsets.
template <class Epilogue>
using LastStep = std::conditional_t<std::is_same_v<Epilogue, Requantized>, Rescaled, Epilogue>;

template <class Epilogue>
struct Arguments {
  PanelLoader<typename Epilogue::In> a, b;
  Destination<LastStep<Epilogue>> to;
  Epilogue epilogue;
  hopper::TileScheduler scheduler;
  hopper::Fixup fixup;
};

// Returns the first row of this block's tile. The second block of a cluster lies below the first.
template <class Tile>
__device__ int top_of(const Piece& piece) {
  return (Tile::kPaired ? 2 * piece.down + ptx::cluster_rank() : piece.down) * Tile::kRows;
}

// A panel of the smallest tile takes little more than a hundred cycles, which is too short for one
// thread to ask for both operands. So each has a producer of its own.
template <class Tile, bool kIsA, class Epilogue>
__device__ __forceinline__ void produce(typename Tile::Ring& ring, const Arguments<Epilogue>& x) {
  Piece piece = x.scheduler.first();
  ptx::griddepcontrol_wait();
  for (typename Tile::State turn; piece.exists(); piece = x.scheduler.after(piece)) {
    if constexpr (kIsA) {
      x.a.template fill<Tile::kRows, Sharing::kNone>(ring, turn, 0, top_of<Tile>(piece), piece);
    } else {
      constexpr Sharing kSharing = Tile::kPaired ? Sharing::kWithCluster : Sharing::kNone;
      x.b.template fill<Tile::kCols, kSharing>(ring, turn, Tile::kRows, piece.across * Tile::kCols,
                                               piece);
    }
  }
}

// Sets `sums` to the product of the next `panels` panels, for the warpgroup whose rows start at the
// tile's row `top`. The warps run `prepare(stage)` before the tensor cores read a stage, and
// `meanwhile(stage)` while they do.
template <class Tile, Major kOfA, Major kOfB, class Sum, class Prepare, class Meanwhile>
__device__ __forceinline__ void multiply_panels(Sum (&sums)[Tile::kCols / 2],
                                                typename Tile::Ring& ring,
                                                typename Tile::State& turn, int panels, int top,
                                                Prepare prepare, Meanwhile meanwhile) {
  // One wgmma goes 32 bytes along a row, or else down 16 rows.
  constexpr int kStepOfA = kOfA == Major::kK ? 32 : 16 * kPanelBytes;
  constexpr int kStepOfB = kOfB == Major::kK ? 32 : 16 * kPanelBytes;
  const ptx::MatrixDescriptor first_a = ptx::descriptor_128b(ring.first_stage()[top][0]);
  const ptx::MatrixDescriptor first_b = ptx::descriptor_128b(ring.first_stage()[Tile::kRows][0]);
  // A small tile's wgmma end so soon that every other instruction of the loop costs time. These
  // shuffles let the compiler keep the descriptors in the registers that wgmma reads them from.
  turn.stage = ptx::uniform(turn.stage);
  panels = ptx::uniform(panels);
  typename Tile::State last = turn;
  const auto start_panel = [&](bool adds) {
    typename Tile::Stage& stage = ring.consumer_wait(turn);
    prepare(stage);
    ptx::wgmma_fence();
#pragma unroll
    for (int step = 0; step < kPanelBytes / 32; ++step) {
      const ptx::MatrixDescriptor a =
          first_a.after(turn.stage * sizeof stage).after(step * kStepOfA);
      const ptx::MatrixDescriptor b =
          first_b.after(turn.stage * sizeof stage).after(step * kStepOfB);
      if constexpr (std::is_integral_v<Sum>) {
        ptx::wgmma_u8(sums, a, b, adds || step > 0);
      } else {
        ptx::wgmma_bf16<kOfA, kOfB>(sums, a, b, adds || step > 0);
      }
    }
    ptx::wgmma_commit_group();
    if (adds) {
      ptx::wgmma_wait_group<1>(sums);  // This group runs on. The one before has finished.
      ring.consumer_release(last);
    }
    meanwhile(stage);
    last = turn;
    turn = turn.next();
  };
  ptx::fence_operands(sums);
  start_panel(/*adds=*/false);
#pragma unroll 1
  for (int left = panels - 1; left > 0; --left) start_panel(/*adds=*/true);
  ptx::wgmma_wait_group<0>(sums);
  ring.consumer_release(last);
}

// In BF16, each way that the operands can lie has its own instruction, and so its own loop.
template <class Tile, class Out>
__device__ __forceinline__ void multiply_piece(float (&sums)[Tile::kCols / 2],
                                               typename Tile::Shared& shared,
                                               typename Tile::State& turn, const Piece& piece,
                                               int warp, const Arguments<Rounded<Out>>& x) {
  const auto nothing = [](const StageRow* /*stage*/) {};
  const auto multiply = [&]<Major kOfA, Major kOfB>() {
    multiply_panels<Tile, kOfA, kOfB>(sums, shared.ring, turn, piece.panels, warp / 4 * 64, nothing,
                                      nothing);
  };
  if (x.a.k_major) {
    x.b.k_major ? multiply.template operator()<Major::kK, Major::kK>()
                : multiply.template operator()<Major::kK, Major::kMn>();
  } else {
    x.b.k_major ? multiply.template operator()<Major::kMn, Major::kK>()
                : multiply.template operator()<Major::kMn, Major::kMn>();
  }
}

// For bytes, the loop that transposes is apart from the one that does not, which is then faster.
template <class Tile>
__device__ __forceinline__ void multiply_piece(unsigned (&sums)[Tile::kCols / 2],
                                               typename Tile::Shared& shared,
                                               typename Tile::State& turn, const Piece& piece,
                                               int warp, const Arguments<Requantized>& x) {
  const int top = top_of<Tile>(piece), left = piece.across * Tile::kCols;
  LineSums<Tile::kRows, Tile::kCols> lines(x.epilogue, piece, top, left);
  const auto multiply = [&](auto prepare) {
    multiply_panels<Tile, Major::kK, Major::kK>(sums, shared.ring, turn, piece.panels,
                                                warp / 4 * 64, prepare,
                                                [&](const StageRow* stage) { lines.add(stage); });
  };
  if (x.a.k_major && x.b.k_major) {
    multiply([](const StageRow* /*stage*/) {});
  } else {
    const ByteTransposer<Tile::kRows> transposer(x.a.template mn_major_boxes<Tile::kRows>(top),
                                                 x.b.template mn_major_boxes<Tile::kCols>(left));
    multiply([&](StageRow* stage) { transposer.transpose(stage, warp / 4); });
  }
  lines.add_terms(sums, 16 * warp, shared.line_terms);
}

template <class Tile, class Epilogue>
__device__ __forceinline__ void consume(typename Tile::Shared& shared, int warp,
                                        const Arguments<Epilogue>& x) {
  const gemm::Plan& plan = x.scheduler.plan;
  Storer<Tile::kBoxes> storer(shared.boxes[warp]);
  typename Epilogue::Sum sums[Tile::kCols / 2] = {};
  Piece piece = x.scheduler.first();
  ptx::griddepcontrol_wait();
  for (typename Tile::State turn; piece.exists(); piece = x.scheduler.after(piece)) {
    multiply_piece<Tile>(sums, shared, turn, piece, warp, x);
    const int top = top_of<Tile>(piece) + 16 * warp, left = piece.across * Tile::kCols;
    if (top >= plan.m) continue;
    if (plan.splits > 1) {
      store_slice(sums, piece, top, left, plan, x.to.slices);
    } else if (x.fixup.template completes<Tile::kWarps>(sums, piece, x.scheduler)) {
      storer.store(sums, piece.product, top, left, x.to);
    }
  }
  storer.finish();
}

template <class Tile, class Epilogue>
__global__ void __launch_bounds__(Tile::Roles::kThreads, Tile::kResident)
    multiply_by_wgmma(const __grid_constant__ Arguments<Epilogue> x) {
  auto& shared = hopper::dynamic_shared<typename Tile::Shared>();
  if (threadIdx.x == 64) {  // Any thread will do that is not busy with the barriers.
    ptx::prefetch_tensor_map(x.a.source.map);
    ptx::prefetch_tensor_map(x.b.source.map);
    if (x.to.by_tma) ptx::prefetch_tensor_map(x.to.c.map);
  }
  shared.ring.init(Tile::kWarps, /*filling_warps=*/2);
  const int warp = ptx::uniform(threadIdx.x / 32);
  if (warp < hopper::kProducerWarps) {
    Tile::Roles::become_producer();
    if (warp == 0 && ptx::elect_one()) produce<Tile, true>(shared.ring, x);
    if (warp == 1 && ptx::elect_one()) produce<Tile, false>(shared.ring, x);
  } else {
    Tile::Roles::become_consumer();
    consume<Tile>(shared, warp - hopper::kProducerWarps, x);
  }
  shared.ring.finish();
}

template <int kIndex = 0, class Epilogue>
void launch_tile(const hopper::Schedule& schedule, const Arguments<Epilogue>& arguments,
                 cudaStream_t stream) {
  if constexpr (kIndex + 1 < kTileShapes.size()) {
    if (schedule.tiling.index > kIndex) return launch_tile<kIndex + 1>(schedule, arguments, stream);
  }
  auto* const kernel = multiply_by_wgmma<Tile<kIndex>, Epilogue>;
  const hopper::Grid grid{dim3(schedule.blocks()), Tile<kIndex>::Roles::kThreads,
                          hopper::reserve_shared(kernel, sizeof(typename Tile<kIndex>::Shared)),
                          static_cast<unsigned>(schedule.tiling.cluster)};
  hopper::launch_dependent(kernel, grid, stream, arguments);
}

}  // namespace

template <class Epilogue>
void launch_on_hopper(const hopper::Schedule& schedule, const Products<Epilogue>& p,
                      void* workspace, cudaStream_t stream) {
  const TileShape& tile = kTileShapes.at(schedule.tiling.index);
  const LastStep<Epilogue> last_step{p.epilogue};
  const Arguments<Epilogue> arguments{
      {p.a, p.count, tile.rows, Sharing::kNone},
      {p.b, p.count, tile.cols, tile.cluster == 2 ? Sharing::kWithCluster : Sharing::kNone},
      {last_step, p.count, workspace},
      p.epilogue,
      hopper::TileScheduler(schedule),
      {workspace, schedule}};
  launch_tile(schedule, arguments, stream);
  hopper::join_if_split(schedule.plan, arguments.to.slices, ByFours<LastStep<Epilogue>>{last_step},
                        stream);
}

template void launch_on_hopper(const hopper::Schedule&, const Products<Rounded<float>>&, void*,
                               cudaStream_t);
template void launch_on_hopper(const hopper::Schedule&, const Products<Rounded<__nv_bfloat16>>&,
                               void*, cudaStream_t);
template void launch_on_hopper(const hopper::Schedule&, const Products<Requantized>&, void*,
                               cudaStream_t);

}  // namespace course::narrow
