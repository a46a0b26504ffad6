#pragma once

// How hopper/gathering_loop.cuh shares out a product: stream-K (Osama and others, 2023).
//
// 98 tiles leave a quarter of 132 multiprocessors idle, and 133 tiles take as long as 264. So the
// panels of all the tiles are put in one row, and each multiprocessor takes an equal stretch of it.

#include <array>

#include "04_column_major/lib/plan.hpp"

namespace course::hopper {

struct TileShape {
  int rows, cols;
};
// A narrow tile is taller, so that its lanes have as many loads in flight.
inline constexpr std::array<TileShape, 3> kTileShapes = {{{128, 128}, {256, 64}, {256, 32}}};
inline constexpr int kDepth = 32;  // Of a panel, along K.
inline constexpr int kSummingWarps = 8;
inline constexpr std::size_t kHandoverAlignment = 128;

struct Schedule {
  // Where a few tiles would each be cut very often, K is split as in the main loop instead. Each
  // slice then counts as a tile of its own.
  gemm::Plan plan;
  int panels;  // Of one tile.
  int blocks;
  int grain;   // A block's share is a multiple of so many panels: 1, or all of a tile's.
  int grains;  // Of the whole row.

  std::size_t workspace_bytes() const;
};

// Whether an int can count the panels.
inline bool can_schedule(int m, int n, int k) { return (m + 256.0) * (n + 128.0) * k < 1e14; }

// The schedule that should be fastest on the current device. plan.cycles says how fast.
Schedule make_schedule(int m, int n, int k, const GpuTuning& tuning);

// The same, if the call may take wgmma, and that should beat the main loop's plan for it.
std::optional<Schedule> if_faster(int m, int n, const gemm::Plan& rival, Math math,
                                  const GpuTuning& tuning);

}  // namespace course::hopper
