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
double main_loop_cycles(const HopperPlan& plan, const OperandFormat& format, int processors) {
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

  const Schedule& schedule = plan.schedule;
  const TileShape& tile = kTileShapes.at(schedule.tiling.index);
  const int lines = fetched_lines(schedule, tile);
  const bool sums_lines = format.in_bytes == 1 && !plan.has_first_pass;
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
  const double lines_of_tile = 1.0 * lines * schedule.panels * schedule.tiling.cluster / processors;
  const int skewed = schedule.workers % schedule.tiles() ? schedule.tiles() - schedule.whole : 0;
  const double traffic =
      lines_of_tile * (schedule.tiles() * kTraffic * (schedule.tiling.cluster > 1 ? 2 / 3.0 : 1) +
                       skewed * kMissedTraffic);
  return own + traffic + (schedule.tiling.cluster > 1 ? kCluster : 0);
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

hopper::Tiling tiling_of(int index, Pairing pairing, int in_bytes, int processors) {
  constexpr int kRowsOfBand = 2048;  // tile_order.cuh explains bands.
  const TileShape& tile = kTileShapes.at(index);
  const int down = pairing == Pairing::kOneAboveOther ? 2 : 1;
  const int across = pairing == Pairing::kSideBySide ? 2 : 1;
  return {.index = index,
          .rows = tile.rows * down,
          .cols = tile.cols * across,
          .depth = kPanelBytes / in_bytes,
          .workers = processors * tile.resident / (down * across),
          .cluster = down * across,
          .band = kRowsOfBand / (tile.rows * down)};
}

// Returns whether a tiling is worth an estimate. It is not if half of a worker's tile is empty, or
// if a pair would share a panel that is not whole.
bool is_candidate(const hopper::Tiling& tiling, const hopper::Sizes& sizes, int processors) {
  const TileShape& tile = kTileShapes.at(tiling.index);
  if (tiling.rows > 64 && tiling.rows >= 2.0 * sizes.m) return false;
  if (tiling.cols > 64 && tiling.cols >= 2.0 * sizes.n) return false;
  if (tiling.cluster > 1 && (tile.rows > sizes.m || tile.cols > sizes.n)) return false;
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
  HopperPlan best{};
  for (int number = 0; number < kTilings; ++number) {
    const Pairing pairing = kPairings.at(number / kTileShapes.size());
    const hopper::Tiling tiling =
        tiling_of(number % std::ssize(kTileShapes), pairing, format.in_bytes, processors);
    if (tuning.tile >= 0 ? tuning.tile % kTilings != number
                         : !is_candidate(tiling, sizes, processors))
      continue;
    const auto consider = [&](const Schedule& schedule) {
      for (const bool has_first_pass : {false, true}) {
        if (has_first_pass ? format.in_bytes > 1 && !format.needs_copy : format.needs_copy)
          continue;
        const HopperPlan plan{schedule, pairing, has_first_pass};
        const double cycles = main_loop_cycles(plan, format, processors) +
                              joining_cycles(schedule) +
                              (has_first_pass ? summing_pass_cycles(sizes) : 0);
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
    if (room > 0 && kTileShapes.at(tiling.index).resident < 3) for_each_cut(sizes, whole, consider);
  }
  return best;
}

}  // namespace course::narrow
