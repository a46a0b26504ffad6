#include "04_column_major/lib/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace course::hopper {

using gemm::ceil_div;

std::size_t Schedule::sums_bytes() const {
  if (!streams()) return plan.workspace_bytes();
  const std::size_t flags = sizeof(std::uint64_t) * kMostConsumerWarps * blocks();
  return flags + sizeof(float) * workers * tiling.rows * tiling.cols + 2 * kFixupAlignment;
}

// The smallest panel has 64 × 64 × 32 multiply-adds, so 1e14 of them make fewer than 2^30 panels.
bool can_schedule(const Sizes& sizes) {
  return (sizes.m + 256.0) * (sizes.n + 128.0) * (sizes.k + 128.0) * sizes.products < 1e14;
}

Schedule whole_tiles(const Sizes& sizes, const Tiling& tiling, int slices) {
  const int panels = ceil_div(ceil_div(sizes.k, tiling.depth), slices),
            slice = panels * tiling.depth;
  const gemm::Plan plan{.m = sizes.m,
                        .n = sizes.n,
                        .k = sizes.k,
                        .products = sizes.products,
                        .tile = tiling.index,
                        .down = ceil_div(sizes.m, tiling.rows),
                        .across = ceil_div(sizes.n, tiling.cols),
                        .splits = ceil_div(sizes.k, slice),
                        .slice = slice,
                        .math = Math::kSplitTf32};
  const int tiles = static_cast<int>(plan.blocks());
  return {plan, tiling, panels, std::min(tiles, tiling.workers), tiles};
}

Schedule stream_k(Schedule whole, int workers, int waves) {
  whole.whole = waves * workers;
  // No share may be empty, since the worker that finishes a tile waits for every share within it.
  whole.workers = std::min(workers, (whole.tiles() - whole.whole) * whole.panels);
  return whole;
}

Schedule evenly_streamed(const Schedule& whole) {
  const int workers = whole.tiling.workers;
  return stream_k(whole, workers, std::max(0, whole.tiles() / workers - 1));
}

BestSchedule::BestSchedule(std::size_t most_workspace_bytes)
    : most_workspace_bytes_(most_workspace_bytes) {
  best_.plan.cycles = INFINITY;
}

bool BestSchedule::consider(Schedule schedule, double cycles) {
  if (cycles >= best_.plan.cycles || schedule.workspace_bytes() > most_workspace_bytes_)
    return false;
  schedule.plan.cycles = cycles;
  best_ = schedule;
  return true;
}

}  // namespace course::hopper
