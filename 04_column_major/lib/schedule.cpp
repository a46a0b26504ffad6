#include "04_column_major/lib/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace course::hopper {
namespace {

using gemm::pieces;

// In clock cycles, roughly. The constants are fitted to an H200's times for some eighty products.
// Only the ranking matters.
double cycles(const Schedule& schedule) {
  constexpr std::array kPanel = {2300.0, 2500.0, 1900.0};  // For each tile shape.
  constexpr double kStoresPerCycle = 6.5, kHandover = 2500, kGiver = 2000;
  constexpr double kJoin = 6500, kJoinBytesPerCycle = 2500;

  const gemm::Plan& plan = schedule.plan;
  const TileShape tile = kTileShapes.at(plan.tile);
  const double panels = 1.0 * pieces(schedule.grains, schedule.blocks) * schedule.grain;
  double total = panels * kPanel.at(plan.tile) +
                 std::ceil(panels / schedule.panels) * tile.rows * tile.cols / kStoresPerCycle;
  if (schedule.grain < schedule.panels)
    total += kHandover + kGiver * std::ceil(schedule.panels / panels);
  if (plan.splits > 1) total += kJoin + plan.workspace_bytes() / kJoinBytesPerCycle;
  return total;
}

}  // namespace

std::size_t Schedule::workspace_bytes() const {
  if (grain == panels) return plan.workspace_bytes();
  const TileShape tile = kTileShapes.at(plan.tile);
  const std::size_t flags = kSummingWarps * sizeof(std::uint64_t);
  return blocks * (flags + sizeof(float) * tile.rows * tile.cols) + kHandoverAlignment;
}

Schedule make_schedule(int m, int n, int k, const GpuTuning& tuning) {
  const int processors = gemm::device_attribute(cudaDevAttrMultiProcessorCount);
  Schedule best{};
  best.plan.cycles = INFINITY;
  for (int index = 0; index < std::ssize(kTileShapes); ++index) {
    if (tuning.tile >= 0 && tuning.tile % std::ssize(kTileShapes) != index) continue;
    const int down = pieces(m, kTileShapes[index].rows),
              across = pieces(n, kTileShapes[index].cols);
    const auto consider = [&](int slices, bool cuts_tiles) {
      const int panels = pieces(pieces(k, kDepth), slices), slice = panels * kDepth;
      const int splits = pieces(k, slice), grain = cuts_tiles ? 1 : panels;
      const int grains = down * across * splits * (panels / grain);
      Schedule schedule{{m, n, k, 1, index, down, across, splits, slice, Math::kSplitTf32},
                        panels,
                        std::min(grains, processors),
                        grain,
                        grains};
      schedule.plan.cycles = cycles(schedule);
      const bool fits =
          tuning.splits > 0 || schedule.workspace_bytes() <= tuning.most_workspace_bytes;
      if (fits && schedule.plan.cycles < best.plan.cycles) best = schedule;
    };
    consider(std::max(1, tuning.splits), false);
    if (tuning.splits > 0) continue;
    consider(1, true);
    consider(std::max(1, processors / (down * across)), false);
  }
  return best;
}

std::optional<Schedule> if_faster(int m, int n, const gemm::Plan& rival, Math math,
                                  const GpuTuning& tuning) {
  if (!gemm::may_take_wgmma(math, rival.k, tuning) || !can_schedule(m, n, rival.k)) return {};
  const Schedule schedule = make_schedule(m, n, rival.k, tuning);
  if (!tuning.wgmma && schedule.plan.cycles >= rival.cycles) return {};
  return schedule;
}

}  // namespace course::hopper
