#pragma once

// This file lists the tiles of hopper/narrow.cu, and chooses a tile and a schedule for a product.
// schedule.hpp defines panel, worker and share.

#include <array>

#include "04_column_major/lib/schedule.hpp"

namespace course::narrow {

inline constexpr int kPanelBytes = 128;  // A panel has this much of each row of A and column of B.

struct TileShape {
  int rows, cols;    // A block computes this much of C. Each warpgroup has 64 of the rows.
  int stages;        // The ring in shared memory holds this many panels.
  int boxes;         // Each warp has this many buffers, in which entries of C wait for TMA.
  int resident = 1;  // This many blocks run on a multiprocessor at once.
  int cluster = 1;   // A worker has this many blocks, one above the other.
};

// Large tiles reuse each value more often, and small tiles make more blocks. Tiles with a side of
// 192 fill the multiprocessors where powers of two would leave a quarter idle. The last tile is for
// batches of many tiny products.
inline constexpr std::array<TileShape, 10> kTileShapes = {{
    {.rows = 128, .cols = 256, .stages = 4, .boxes = 2, .cluster = 2},
    {.rows = 128, .cols = 256, .stages = 4, .boxes = 2},
    {.rows = 192, .cols = 128, .stages = 4, .boxes = 2},
    {.rows = 128, .cols = 192, .stages = 4, .boxes = 3},
    {.rows = 128, .cols = 128, .stages = 6, .boxes = 2},
    {.rows = 128, .cols = 64, .stages = 8, .boxes = 2},
    {.rows = 64, .cols = 192, .stages = 6, .boxes = 3},
    {.rows = 64, .cols = 128, .stages = 4, .boxes = 2, .resident = 2},
    {.rows = 64, .cols = 64, .stages = 6, .boxes = 1, .resident = 2},
    {.rows = 64, .cols = 64, .stages = 4, .boxes = 1, .resident = 3},
}};

struct HopperPlan {
  hopper::Schedule schedule;
  // Bytes must be summed along each line, and transposed if they are MN-major. If this is false,
  // the kernel does both itself.
  bool has_first_pass = false;
};

// A plan depends on these, besides the sizes.
struct OperandFormat {
  int in_bytes;                     // An element of A or B has this many bytes.
  bool a_is_k_major, b_is_k_major;  // These are true if K runs along the operand's stored rows.
  bool needs_copy;                  // This is true if TMA cannot address one of the operands.
};

// Returns the most workspace that a plan's schedule may need.
std::size_t most_schedule_bytes(const hopper::Sizes& sizes, int in_bytes);

// Returns the plan that should be fastest on the current device.
HopperPlan plan_for_hopper(const hopper::Sizes& sizes, const OperandFormat& format,
                           const GpuTuning& tuning);

}  // namespace course::narrow
