#include "04_column_major/lib/narrow_schedule.hpp"

#include <algorithm>
#include <cmath>

namespace course::narrow {
namespace {

using gemm::ceil_div;
using hopper::Schedule;

constexpr int kFewestPanelsToCut = 8;  // A tile with fewer panels always stays whole.

// The functions named ..._cycles estimate times in clock cycles. Their constants are fitted to an
// H100's and an H200's times for some three hundred products, each with every tile and schedule.
// The estimates only have to put the schedules in the right order. A constant is in cycles, unless
// its comment says otherwise.

// Returns how many of a tile's entries are stored.
double stored_entries(const Schedule& schedule) {
  const TileShape& tile = kTileShapes.at(schedule.tiling.index);
  return std::min(tile.rows, ceil_div(schedule.plan.m, 16) * 16) *
         std::min(tile.cols, schedule.plan.n);
}

// Estimates the time for one panel of each block on a multiprocessor.
double panel_cycles(const HopperPlan& plan, const OperandFormat& format, int resident) {
  // In one cycle, the tensor cores finish a panel for this many entries of C.
  constexpr double kEntriesPerCycle = 32;
  // It costs this much to fetch one line of a panel, to add up its bytes, and to transpose them. A
  // line is a row of A, or a column of B.
  constexpr double kFetchLine = 1.8, kSumLine = 1.6, kTransposeLine = 4;
  // A block waits at least kShortestPanel for a panel. Adding up the lines makes that kSumLatency
  // longer, and each box that one warpgroup transposes makes it kBoxLatency longer.
  constexpr double kShortestPanel = 93, kSumLatency = 230, kBoxLatency = 440;

  const TileShape& tile = kTileShapes.at(plan.schedule.tiling.index);
  const int rows = std::min(tile.rows, plan.schedule.plan.m);
  const int cols = std::min(tile.cols, plan.schedule.plan.n);
  double busy = std::max(tile.rows * tile.cols / kEntriesPerCycle, kFetchLine * (rows + cols));
  double latency = kShortestPanel;
  if (format.in_bytes == 1 && !plan.has_first_pass) {
    const int boxes = (format.a_is_k_major ? 0 : ceil_div(rows, 64)) +
                      (format.b_is_k_major ? 0 : ceil_div(cols, 64));
    busy += kSumLine * (rows + cols) + kTransposeLine * 64 * boxes;
    latency += kSumLatency + kBoxLatency * ceil_div(boxes, tile.rows / 64);
  }
  return std::max(busy * resident, latency);
}

// Estimates the time for the busiest multiprocessor's panels and stores.
double busiest_cycles(const HopperPlan& plan, const OperandFormat& format, int processors) {
  // It costs this much to store one entry of C, and to rescale it to a byte. Each piece also ends
  // with a wait of kTileLatency. A launch with clusters costs kCluster more.
  constexpr double kStoreEntry = 0.12, kRescaleEntry = 0.0091, kTileLatency = 1700, kCluster = 9400;

  const Schedule& schedule = plan.schedule;
  const int resident = ceil_div(schedule.blocks(), processors);
  const double entry = kStoreEntry + (format.in_bytes == 1 ? kRescaleEntry : 0);
  const double store = kTileLatency + stored_entries(schedule) * resident * entry;
  const int streamed = schedule.streamed_panels();
  return (1.0 * schedule.waves() * schedule.panels + streamed) *
             panel_cycles(plan, format, resident) +
         (schedule.waves() + ceil_div(streamed, schedule.panels)) * store +
         (schedule.tiling.cluster > 1 ? kCluster : 0);
}

// Estimates the time for the traffic from the L2. A pair fetches its shared lines only once.
double traffic_cycles(const Schedule& schedule, int processors) {
  // Each fetched line costs kTraffic, and kMissedTraffic more if the L2 is unlikely to have it.
  constexpr double kTraffic = 0.41, kMissedTraffic = 0.96;
  const int lines = std::min(schedule.tiling.rows, schedule.plan.m) +
                    std::min(schedule.tiling.cols, schedule.plan.n);
  // Unless every tile is cut alike, stream-K's workers are at different places along K. They then
  // find less of each other's panels in the L2.
  const int skewed = schedule.workers % schedule.tiles() ? schedule.tiles() - schedule.whole : 0;
  return (schedule.tiles() * kTraffic + skewed * kMissedTraffic) * lines * schedule.panels /
         processors;
}

// Estimates the time to add up the pieces of tiles that are cut.
double joining_cycles(const Schedule& schedule) {
  // Stream-K's fixup costs kFixup, and kTakeEntry for each sum that a worker takes from another. If
  // K is split, the second kernel takes kJoin to start, and then reads at kJoinBytesPerCycle.
  constexpr double kFixup = 1600, kTakeEntry = 0.2, kJoin = 2200, kJoinBytesPerCycle = 910;
  if (schedule.plan.splits > 1) return kJoin + schedule.workspace_bytes() / kJoinBytesPerCycle;
  if (!schedule.streams()) return 0;
  const int share = schedule.streamed_panels();
  const int givers = ceil_div(schedule.panels, share) - (schedule.panels % share == 0);
  return kFixup + givers * kTakeEntry * stored_entries(schedule);
}

// Estimates the first pass of a product of bytes.
double first_pass_cycles(const hopper::Sizes& sizes, const OperandFormat& format) {
  // The pass takes kLaunches to start. It then reads every line, and writes those that it
  // transposes.
  constexpr double kLaunches = 11000, kReadBytesPerCycle = 880, kWrittenBytesPerCycle = 1200;
  const double written =
      (format.a_is_k_major ? 0.0 : sizes.m) + (format.b_is_k_major ? 0 : sizes.n);
  return kLaunches +
         ((1.0 * sizes.m + sizes.n) / kReadBytesPerCycle + written / kWrittenBytesPerCycle) *
             sizes.k * sizes.products;
}

// Returns whether a tile is worth an estimate. A tile that would be half empty is not.
bool is_candidate(const TileShape& tile, const hopper::Sizes& sizes, int processors) {
  if (tile.rows * tile.cluster > 64 && tile.rows * tile.cluster >= 2.0 * sizes.m) return false;
  if (tile.cols > 64 && tile.cols >= 2.0 * sizes.n) return false;
  // Three blocks to a multiprocessor have few stages each, so there must be work for all three.
  const int tiles = ceil_div(sizes.m, tile.rows) * ceil_div(sizes.n, tile.cols) * sizes.products;
  return tile.resident < 3 || tiles > 2 * processors;
}

// Calls `consider` with each way of cutting these tiles that might be faster than whole tiles:
// stream-K on all the workers, stream-K with 2 to 4 workers for each tile, and split K.
template <class Consider>
void for_each_cut(const hopper::Sizes& sizes, const Schedule& whole, Consider consider) {
  const int tiles = whole.tiles(), workers = whole.tiling.workers;
  if (whole.waves() <= 8 && 6 * tiles > workers && tiles % workers != 0)
    consider(evenly_streamed(whole));
  const int most_pieces = std::min(workers / tiles, whole.panels / 2);
  for (int each = 2; each <= std::min({4, most_pieces, whole.panels / 4}); ++each)
    consider(stream_k(whole, each * tiles));
  if (most_pieces >= 2) consider(whole_tiles(sizes, whole.tiling, most_pieces));
  if (most_pieces >= 8) consider(whole_tiles(sizes, whole.tiling, most_pieces / 2));
}

}  // namespace

std::size_t most_schedule_bytes(const hopper::Sizes& sizes, int in_bytes) {
  const int panels = ceil_div(sizes.k, kPanelBytes / in_bytes);
  if (panels < kFewestPanelsToCut) return 0;
  // Each multiprocessor leaves the sums of the largest tile at most, and no tile has more pieces
  // than panels.
  constexpr int kRows = kTileShapes[0].rows, kCols = kTileShapes[0].cols;
  constexpr std::size_t kForFlags = 1024;  // These bytes cover a block's flags, and the alignment.
  const std::int64_t most_pieces =
      std::int64_t{panels} * ceil_div(sizes.m, kRows) * ceil_div(sizes.n, kCols) * sizes.products;
  return std::min<std::int64_t>(most_pieces,
                                gemm::device_attribute(cudaDevAttrMultiProcessorCount)) *
         (sizeof(float) * kRows * kCols + kForFlags);
}

HopperPlan plan_for_hopper(const hopper::Sizes& sizes, const OperandFormat& format,
                           const GpuTuning& tuning) {
  const int processors = gemm::device_attribute(cudaDevAttrMultiProcessorCount);
  const std::size_t room = most_schedule_bytes(sizes, format.in_bytes);
  hopper::BestSchedule fastest(room);
  const bool may_have_pass = format.needs_copy || (format.in_bytes == 1 && tuning.packs);
  HopperPlan best{};
  for (int index = 0; index < std::ssize(kTileShapes); ++index) {
    const TileShape& tile = kTileShapes[index];
    if (tuning.tile >= 0 ? tuning.tile % std::ssize(kTileShapes) != index
                         : !is_candidate(tile, sizes, processors))
      continue;
    constexpr int kRowsOfBand = 2048;  // tile_order.cuh explains bands.
    const hopper::Tiling tiling{.index = index,
                                .rows = tile.rows * tile.cluster,
                                .cols = tile.cols,
                                .depth = kPanelBytes / format.in_bytes,
                                .workers = processors * tile.resident / tile.cluster,
                                .cluster = tile.cluster,
                                .band = kRowsOfBand / (tile.rows * tile.cluster)};
    const auto consider = [&](const Schedule& schedule) {
      for (const bool has_first_pass : {false, true}) {
        if (has_first_pass ? !may_have_pass : format.needs_copy) continue;
        const HopperPlan plan{schedule, has_first_pass};
        const double cycles = busiest_cycles(plan, format, processors) +
                              traffic_cycles(schedule, processors) + joining_cycles(schedule) +
                              (has_first_pass ? first_pass_cycles(sizes, format) : 0);
        if (fastest.consider(schedule, cycles)) best = plan;
      }
    };
    const Schedule whole = whole_tiles(sizes, tiling);
    if (tuning.stream_k || tuning.splits > 0) {
      const Schedule asked =
          tuning.stream_k ? evenly_streamed(whole) : whole_tiles(sizes, tiling, tuning.splits);
      consider(asked.workspace_bytes() <= room ? asked : whole);
      continue;
    }
    consider(whole);
    if (room > 0 && tile.resident < 3) for_each_cut(sizes, whole, consider);
  }
  return best;
}

}  // namespace course::narrow
