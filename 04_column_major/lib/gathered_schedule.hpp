#pragma once

// The tiles of hopper/gathering_loop.cuh, and the choice of a schedule for it.

#include <array>

#include "04_column_major/lib/schedule.hpp"

namespace course::hopper {

struct TileShape {
  int rows, cols;
};
// A narrow tile is taller, so that its lanes have as many loads in flight.
inline constexpr std::array<TileShape, 3> kTileShapes = {{{128, 128}, {256, 64}, {256, 32}}};
inline constexpr int kDepth = 32;  // Of a panel, along K.

// The schedule that should be fastest on the current device. plan.cycles says how fast.
Schedule make_schedule(const Sizes& sizes, const GpuTuning& tuning);

// The same, if the call may take wgmma, and that should beat the main loop's plan for it.
std::optional<Schedule> if_faster(int m, int n, const gemm::Plan& rival, Math math,
                                  const GpuTuning& tuning);

}  // namespace course::hopper
