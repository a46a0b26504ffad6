#include "04_column_major/lib/gathered_schedule.hpp"

#include <algorithm>
#include <cmath>

namespace course::hopper {
namespace {

// In clock cycles, roughly. The constants are fitted to an H200's times for some eighty products.
// Only the ranking matters.
double gathering_cycles(const Schedule& schedule) {
  constexpr std::array kPanel = {2300.0, 2500.0, 1900.0};  // For each tile shape.
  constexpr double kMemoryLatency = 700;
  constexpr double kStoresPerCycle = 6.5, kHandover = 2500, kGiver = 2000;
  constexpr double kJoin = 6500, kJoinBytesPerCycle = 2500;

  const Tiling& tiling = schedule.tiling;
  const double panels = 1.0 * schedule.waves() * schedule.panels + schedule.streamed_panels();
  // In a batch of narrow products, no other tile has brought A into the L2.
  const bool waits_for_memory =
      schedule.plan.products > 1 && schedule.plan.across == 1 && tiling.rows > tiling.cols;
  double total = panels * (kPanel.at(tiling.index) + (waits_for_memory ? kMemoryLatency : 0)) +
                 std::ceil(panels / schedule.panels) * tiling.rows * tiling.cols / kStoresPerCycle;
  if (schedule.streams()) total += kHandover + kGiver * std::ceil(schedule.panels / panels);
  if (schedule.plan.splits > 1) total += kJoin + schedule.workspace_bytes() / kJoinBytesPerCycle;
  return total;
}

}  // namespace

Schedule make_schedule(const Sizes& sizes, const GpuTuning& tuning) {
  const int processors = gemm::device_attribute(cudaDevAttrMultiProcessorCount);
  Fastest fastest(tuning.splits > 0 || tuning.stream_k ? SIZE_MAX : tuning.most_workspace_bytes);
  const auto consider = [&](const Schedule& it) { fastest.consider(it, gathering_cycles(it)); };
  for (int index = 0; index < std::ssize(kTileShapes); ++index) {
    if (tuning.tile >= 0 && tuning.tile % std::ssize(kTileShapes) != index) continue;
    const Tiling tiling{index, kTileShapes[index].rows, kTileShapes[index].cols, kDepth,
                        processors};
    const Schedule whole = whole_tiles(sizes, tiling, std::max(1, tuning.splits));
    consider(tuning.stream_k && tuning.splits <= 1 ? stream_k(whole, processors) : whole);
    if (tuning.splits > 0 || tuning.stream_k) continue;
    consider(stream_k(whole, processors));
    consider(whole_tiles(sizes, tiling, std::max(1, processors / whole.tiles())));
  }
  return fastest.schedule();
}

std::optional<Schedule> if_faster(int m, int n, const gemm::Plan& rival, Math math,
                                  const GpuTuning& tuning) {
  const Sizes sizes{m, n, rival.k};
  if (!gemm::may_take_wgmma(math, rival, tuning) || !can_schedule(sizes)) return {};
  const Schedule schedule = make_schedule(sizes, tuning);
  if (!tuning.wgmma && schedule.plan.cycles >= rival.cycles) return {};
  return schedule;
}

}  // namespace course::hopper
