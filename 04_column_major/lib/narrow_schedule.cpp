#include "04_column_major/lib/narrow_schedule.hpp"

#include <algorithm>
#include <cmath>

namespace course::narrow {
namespace {

using gemm::ceil_div;
using hopper::Schedule;

constexpr int kFewestPanelsToCut = 8;  // A tile with fewer panels always stays whole.

// The functions named ..._cycles estimate times in clock cycles. Their constants are fitted to an
// H200's times for some three hundred products, each with every tile and schedule. The estimates
// only have to put the schedules in the right order. A constant is in cycles, unless its comment
// says otherwise.

// Returns how many lines (rows of A, and columns of B) TMA fetches for one panel.
int fetched_lines(const Schedule& schedule, const TileShape& tile) {
  return std::min(tile.rows, schedule.plan.m) + std::min(tile.cols, schedule.plan.n);
}

// Returns how many of a tile's entries are stored.
double stored_entries(const Schedule& schedule, const TileShape& tile) {
  return std::min(tile.rows, ceil_div(schedule.plan.m, 16) * 16) *
         std::min(tile.cols, schedule.plan.n);
}

// Adds the busiest multiprocessor's panels and stores to the time for the traffic from the L2.
double main_loop_cycles(const Schedule& schedule, const OperandFormat& format, bool sums_lines,
                        int processors) {
  // In one cycle, the tensor cores finish a panel for this many entries of C.
  constexpr double kEntriesPerCycle = 32;
  // It costs this much to fetch one line of a panel, and to add up its bytes.
  constexpr double kFetchLine = 1.7, kSumLine = 1.9;
  // No panel takes less than kShortestPanel, or kSlowedBySums times that if its lines are added up.
  // Each piece ends with a wait of kTileLatency.
  constexpr double kShortestPanel = 120, kSlowedBySums = 2.4, kTileLatency = 1100;
  // It costs this much to store one entry of C, and to rescale it to a byte.
  constexpr double kStoreEntry = 0.068, kRescaleEntry = 0.019;
  // Each fetched line costs kTraffic, and kMissedTraffic more if the L2 is unlikely to have it. A
  // launch with clusters costs kCluster more.
  constexpr double kTraffic = 0.33, kMissedTraffic = 0.73, kCluster = 1400;

  const TileShape& tile = kTileShapes.at(schedule.tiling.index);
  const int lines = fetched_lines(schedule, tile);
  const int resident = ceil_div(schedule.blocks(), processors);
  const double busy = std::max(tile.rows * tile.cols / kEntriesPerCycle, kFetchLine * lines) +
                      (sums_lines ? kSumLine * lines : 0);
  const double panel = std::max(busy * resident, kShortestPanel * (sums_lines ? kSlowedBySums : 1));
  const double entry = kStoreEntry + (format.in_bytes == 1 ? kRescaleEntry : 0);
  const double store = kTileLatency + stored_entries(schedule, tile) * resident * entry;
  const int streamed = schedule.streamed_panels();
  const double own = (1.0 * schedule.waves() * schedule.panels + streamed) * panel +
                     (schedule.waves() + ceil_div(streamed, schedule.panels)) * store;

  // Unless every tile is cut alike, stream-K's workers are at different places along K. They then
  // find less of each other's panels in the L2.
  const double lines_of_tile = 1.0 * lines * schedule.panels * tile.cluster / processors;
  const int skewed = schedule.workers % schedule.tiles() ? schedule.tiles() - schedule.whole : 0;
  const double traffic =
      lines_of_tile *
      (schedule.tiles() * kTraffic * (tile.cluster > 1 ? 2 / 3.0 : 1) + skewed * kMissedTraffic);
  return own + traffic + (tile.cluster > 1 ? kCluster : 0);
}

// Estimates the time to add up the pieces of tiles that are cut.
double joining_cycles(const Schedule& schedule) {
  // Stream-K's fixup costs kFixup, and kTakeEntry for each sum that a worker takes from another. If
  // K is split, the second kernel takes kJoin to start, and then reads at kJoinBytesPerCycle.
  constexpr double kFixup = 2100, kTakeEntry = 0.26, kJoin = 1900, kJoinBytesPerCycle = 770;
  if (schedule.plan.splits > 1) return kJoin + schedule.workspace_bytes() / kJoinBytesPerCycle;
  if (!schedule.streams()) return 0;
  const int share = schedule.streamed_panels();
  const int givers = ceil_div(schedule.panels, share) - (schedule.panels % share == 0);
  return kFixup +
         givers * kTakeEntry * stored_entries(schedule, kTileShapes.at(schedule.tiling.index));
}

double summing_pass_cycles(const hopper::Sizes& sizes) {
  // The first pass that adds up the lines takes kLaunches to start, and then reads at this rate.
  constexpr double kLaunches = 11000, kBytesPerCycle = 1300;
  return kLaunches + (1.0 * sizes.m + sizes.n) * sizes.k * sizes.products / kBytesPerCycle;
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
  const bool may_sum_lines = format.in_bytes == 1 && !format.is_packed;
  hopper::BestSchedule fastest(room);
  bool sums_lines = false;
  const auto consider = [&](const Schedule& schedule) {
    const double joining = joining_cycles(schedule);
    const auto cycles = [&](bool in_kernel) {
      return main_loop_cycles(schedule, format, in_kernel, processors) + joining;
    };
    if (fastest.consider(schedule,
                         cycles(false) + (may_sum_lines ? summing_pass_cycles(sizes) : 0)))
      sums_lines = false;
    if (may_sum_lines && fastest.consider(schedule, cycles(true))) sums_lines = true;
  };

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
  return {fastest.schedule(), sums_lines};
}

}  // namespace course::narrow
