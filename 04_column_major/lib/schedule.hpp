#pragma once

// How a persistent kernel shares out a product, or a batch of them. hopper/tile_scheduler.cuh
// carries a schedule out, for the TF32 split, for BF16 and for bytes alike.
//
// A *worker* is a block, or a cluster of blocks, and it stays until the kernel ends. A tile's work
// is its *panels* along K. There are three ways to give them to the workers:
//
//   whole tiles   The workers take tiles in turn.
//   stream-K      98 tiles leave a quarter of 132 workers idle, and 133 tiles take as long as 264.
//                 So the tiles' panels are put in one row, and each worker takes an equal stretch
//                 of it, its *share* (Osama and others, 2023).
//   split K       A few tiles would each be cut very often. So K is cut into slices, as in the main
//                 loop. Each slice counts as a whole tile, and a second kernel adds them up.

#include "04_column_major/lib/plan.hpp"

namespace course::hopper {

inline constexpr int kMostConsumerWarps = 16;  // Of a block. They are those that hold sums.
inline constexpr std::size_t kFixupAlignment = 128;

struct Sizes {
  int m, n, k;
  int products = 1;
};

// What a kernel offers to a schedule.
struct Tiling {
  int index;        // Into the kernel's own list of tiles.
  int rows, cols;   // Of a worker's tile.
  int depth;        // Of a panel, along K.
  int workers;      // As many as the device can hold at once.
  int cluster = 1;  // The blocks of one worker.
  int band = 1;     // For TileOrder.
};

struct Schedule {
  gemm::Plan plan;
  Tiling tiling;
  int panels;   // Of one tile.
  int workers;  // Those that are launched.
  int whole;    // So many tiles come first and are not cut. Stream-K shares out the rest.
  std::size_t packed_bytes = 0;  // What a first pass leaves in the workspace, after any sums.

  int tiles() const { return static_cast<int>(plan.blocks()); }
  int blocks() const { return workers * tiling.cluster; }
  bool streams() const { return whole < tiles(); }

  // Of the busiest worker.
  int waves() const { return gemm::ceil_div(whole, workers); }
  int streamed_panels() const { return gemm::ceil_div((tiles() - whole) * panels, workers); }

  std::size_t sums_bytes() const;  // For the pieces of tiles that are cut.
  std::size_t workspace_bytes() const { return sums_bytes() + packed_bytes; }
};

// Whether an int can count the panels, with the smallest tiles that any kernel has.
bool can_schedule(const Sizes& sizes);

// With more than one slice, this splits K.
Schedule whole_tiles(const Sizes& sizes, const Tiling& tiling, int slices = 1);

// The same tiles by stream-K, on at most `workers`, after `waves` of whole tiles.
Schedule stream_k(Schedule whole, int workers, int waves = 0);

// Stream-K on all the workers. Whole tiles come first, since they share more in the L2, but each
// share still gets a tile's worth of panels, and so needs to take sums from only one other.
Schedule evenly_streamed(const Schedule& whole);

// Keeps the schedule with the least plan.cycles, of those whose workspace is small enough.
class BestSchedule {
 public:
  explicit BestSchedule(std::size_t most_workspace_bytes);

  bool consider(Schedule schedule, double cycles);  // Returns whether it is the best so far.
  const Schedule& schedule() const { return best_; }

 private:
  std::size_t most_workspace_bytes_;
  Schedule best_{};
};

}  // namespace course::hopper
