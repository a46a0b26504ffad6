#pragma once

// A *schedule* says how a persistent kernel divides a product, or a batch of products, among its
// blocks. hopper/tile_scheduler.cuh carries it out, for the gathering loop, for BF16 and for bytes.
//
// A *worker* is a block, or a cluster of blocks, that stays until the kernel ends. A *panel* is one
// round of a tile's loop: it covers the next Tiling::depth of K. There are three ways to give the
// panels to the workers:
//
//   whole tiles   The workers take tiles in turn. A *wave* is one tile for each worker.
//   stream-K      98 tiles leave a quarter of 132 workers idle, and 133 tiles take as long as 264.
//                 So the tiles' panels are put in one row, and each worker takes an equal stretch
//                 of it, its *share* (Osama and others, 2023).
//   split K       With very few tiles, stream-K would cut each one very often. So K is cut into
//                 *slices*. Each slice counts as a whole tile, and a second kernel adds them up.

#include "04_column_major/lib/plan.hpp"

namespace course::hopper {

// No block has more warps that hold sums. Stream-K keeps a flag for each of them.
inline constexpr int kMostConsumerWarps = 16;
inline constexpr std::size_t kFixupAlignment = 128;  // Flags and sums start on a cache line.

struct Sizes {
  int m, n, k;
  int products = 1;
};

// A Tiling describes one of a kernel's tiles to the planner.
struct Tiling {
  int index;        // The tile has this index in the kernel's own list.
  int rows, cols;   // A worker computes this much of C at a time.
  int depth;        // A panel goes this far along K.
  int workers;      // The device can hold this many workers at once.
  int cluster = 1;  // A worker has this many blocks.
  int band = 1;     // TileOrder's bands are this many tiles high.
};

struct Schedule {
  gemm::Plan plan;
  Tiling tiling;
  int panels;                    // One tile has this many panels.
  int workers;                   // This many workers are launched.
  int whole;                     // This many tiles come first, uncut. Stream-K divides the rest.
  std::size_t packed_bytes = 0;  // A first pass stores this much, after any sums.

  int tiles() const { return static_cast<int>(plan.blocks()); }
  int blocks() const { return workers * tiling.cluster; }
  bool streams() const { return whole < tiles(); }

  // These count the busiest worker's whole tiles, and the panels of its share.
  int waves() const { return gemm::ceil_div(whole, workers); }
  int streamed_panels() const { return gemm::ceil_div((tiles() - whole) * panels, workers); }

  std::size_t sums_bytes() const;  // The partial sums of cut tiles take this much.
  std::size_t workspace_bytes() const { return sums_bytes() + packed_bytes; }
};

// Returns whether an int can count all the panels, even with the smallest tile of any kernel.
bool can_schedule(const Sizes& sizes);

// Returns a schedule of whole tiles. With more than one slice, it splits K.
Schedule whole_tiles(const Sizes& sizes, const Tiling& tiling, int slices = 1);

// Returns a schedule that starts with `waves` of whole tiles, and divides the other tiles by
// stream-K among at most `workers`.
Schedule stream_k(Schedule whole, int workers, int waves = 0);

// Returns stream-K on all the workers. Most tiles stay whole, because workers then find more of
// each other's panels in the L2. Enough tiles are left to give each share a tile's worth of panels,
// so that a worker takes sums from only one other.
Schedule evenly_streamed(const Schedule& whole);

// BestSchedule keeps the schedule with the fewest cycles, among those whose workspace is small
// enough.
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
