#include "04_column_major/lib/gathered_schedule.hpp"

#include <algorithm>
#include <cmath>

namespace course::hopper {
namespace {

using gemm::ceil_div;

// Estimates a schedule's time in clock cycles. The constants here and in kTileShapes are fitted to
// an H100's and an H200's times for some 170 products and convolutions, each with every tile and
// schedule. The estimate only has to put the schedules in the right order. A constant is in cycles,
// unless its name says otherwise.
double gathering_cycles(const Schedule& schedule, const Access& access, int processors) {
  // The kernel pays kStart once, and a block pays kTileLatency at the end of each piece.
  constexpr double kStart = 1000, kTileLatency = 2200;
  // Each value of A costs this much more if it has to be loaded alone.
  constexpr double kNarrowLoad = 0.146;
  // Storing one entry of C costs this much, for each kind of Stores in turn.
  constexpr std::array kStore = {0.022, 0.27, 0.8};
  // A panel whose A comes from DRAM waits for kMemoryLatency. Under stream-K, each piece that a
  // worker takes from another waits for kTakeLatency.
  constexpr double kMemoryLatency = 500, kTakeLatency = 500;
  // Each sum of such a piece then costs kTakeEntry. If K is split, the kernel that adds the slices
  // takes kJoin to start, and then reads them at kJoinBytesPerCycle.
  constexpr double kTakeEntry = 0.1, kJoin = 6100, kJoinBytesPerCycle = 8000;
  // That kernel pays this for each entry of C, unless the stores are wide.
  constexpr double kJoinScatter = 0.02;
  // With more tiles than workers, those that share a matrix no longer read it at the same time
  // under stream-K. They miss in the L2 more often, and a panel takes this fraction longer.
  constexpr double kOutOfStep = 0.06;
  // FP16's first pass takes kPacking to start, and then writes at kPackedBytesPerCycle. A
  // multiprocessor fetches the panels of A and B at kTrafficBytesPerCycle.
  constexpr double kPacking = 6460, kPackedBytesPerCycle = 1750, kTrafficBytesPerCycle = 210;

  const gemm::Plan& plan = schedule.plan;
  const TileShape& tile = kTileShapes.at(schedule.tiling.index);
  const int resident = ceil_div(schedule.workers, processors);
  const int rows = std::min(tile.rows, plan.m), cols = std::min(tile.cols, plan.n);

  // The kernel lasts as long as the busiest multiprocessor needs for its panels and its stores.
  const double panels = 1.0 * schedule.waves() * schedule.panels + schedule.streamed_panels();
  // If no other tile reads a matrix A, it comes from DRAM. Two tiles hide all of that wait: the
  // widest in TF32 by prefetching, and the smallest by running a second block meanwhile.
  const bool hides_memory = tile.resident > 1 || (tile.cols == 128 && !tile.in_fp16);
  const bool waits_for_memory = access.is_matrix && plan.across == 1 && !hides_memory;
  const double panel = tile.panel_cycles + (waits_for_memory ? kMemoryLatency : 0) +
                       (access.wide_loads ? 0 : kNarrowLoad * tile.rows * tile.depth());
  const double store = kStore.at(static_cast<int>(plan.splits > 1 ? Stores::kWide : access.stores));
  double total =
      kStart + panels * resident * panel +
      std::ceil(panels / schedule.panels) * (kTileLatency + store * rows * cols * resident);

  const double bytes_of_tile = 1.0 * sizeof(float) * (rows + cols) * schedule.panels * tile.depth();
  total += bytes_of_tile * schedule.tiles() / processors / kTrafficBytesPerCycle;
  if (schedule.streams()) {
    const int pieces_of_tile = ceil_div(schedule.panels, schedule.streamed_panels());
    total += pieces_of_tile * (kTakeLatency + kTakeEntry * tile.rows * tile.cols);
    if (schedule.tiles() > schedule.workers)
      total += kOutOfStep * schedule.streamed_panels() * resident * tile.panel_cycles;
  }
  if (plan.splits > 1) {
    total += kJoin + schedule.sums_bytes() / kJoinBytesPerCycle;
    if (access.stores != Stores::kWide) total += kJoinScatter * plan.m * plan.n * plan.products;
  }
  if (tile.in_fp16) total += kPacking + schedule.packed_bytes / kPackedBytesPerCycle;
  return total;
}

// Returns the workspace for B in FP16. One extra panel leaves room to align the first.
std::size_t packed_bytes(const Sizes& sizes, const TileShape& tile) {
  if (!tile.in_fp16) return 0;
  const std::size_t tiles = std::size_t{1} * sizes.products * ceil_div(sizes.n, tile.cols);
  return (tiles * ceil_div(sizes.k, tile.depth()) + 1) * packed_panel_bytes(tile.cols);
}

// Only Math::kSplit may use the tiles in FP16. In that mode, tuning.tile chooses among those
// tiles. Otherwise it chooses among the five tiles in TF32.
bool is_candidate(int index, Math math, const GpuTuning& tuning) {
  constexpr int kInTf32 = 5, kInFp16 = kTileShapes.size() - kInTf32;
  if (tuning.tile < 0) return index < kInTf32 || math == Math::kSplit;
  return index == (math == Math::kSplit ? kInTf32 + tuning.tile % kInFp16 : tuning.tile % kInTf32);
}

}  // namespace

Schedule make_schedule(const Sizes& sizes, const Access& access, Math math,
                       const GpuTuning& tuning) {
  const int processors = gemm::device_attribute(cudaDevAttrMultiProcessorCount);
  const bool is_dictated = tuning.tile >= 0 || tuning.splits > 0 || tuning.stream_k;
  BestSchedule fastest(is_dictated ? SIZE_MAX : tuning.most_workspace_bytes);
  for (int index = 0; index < std::ssize(kTileShapes); ++index) {
    // A caller that asks for one slice of K expects to need no workspace. A tile in FP16 always
    // needs one, so such a caller gets it only by naming it.
    const TileShape& tile = kTileShapes[index];
    if (!is_candidate(index, math, tuning) ||
        (tile.in_fp16 && tuning.splits == 1 && tuning.tile < 0))
      continue;
    const auto consider = [&](Schedule it) {
      it.packed_bytes = packed_bytes(sizes, tile);
      fastest.consider(it, gathering_cycles(it, access, processors));
    };
    constexpr int kTilesOfBand = 8;  // tile_order.cuh explains bands.
    const Tiling tiling{.index = index,
                        .rows = tile.rows,
                        .cols = tile.cols,
                        .depth = tile.depth(),
                        .workers = processors * tile.resident,
                        .band = kTilesOfBand};
    const Schedule whole = whole_tiles(sizes, tiling, std::max(1, tuning.splits));
    consider(tuning.stream_k && tuning.splits <= 1 ? evenly_streamed(whole) : whole);
    if (tuning.splits > 0 || tuning.stream_k) continue;
    consider(evenly_streamed(whole));
    consider(whole_tiles(sizes, tiling, std::max(1, tiling.workers / whole.tiles())));
  }
  return fastest.schedule();
}

std::optional<Schedule> if_faster(const Sizes& sizes, const Access& access, const gemm::Plan& rival,
                                  Math math, const GpuTuning& tuning) {
  // A 3×3 filter on a colour picture gives sums of 27 terms. Even for so short a sum, FP32's bound
  // on the error is 1.5 times the error of one split product.
  constexpr int kShortestK = 27;
  if (!gemm::may_take_wgmma(math, rival, tuning, kShortestK) || !can_schedule(sizes)) return {};
  const Schedule schedule = make_schedule(sizes, access, math, tuning);
  if (!tuning.wgmma && schedule.plan.cycles >= rival.cycles) return {};
  return schedule;
}

}  // namespace course::hopper
