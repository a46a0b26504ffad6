#pragma once

// The tiles of hopper/narrow.cu, and the choice of a tile and a schedule for a product.

#include <array>

#include "04_column_major/lib/schedule.hpp"

namespace course::narrow {

inline constexpr int kPanelBytes = 128;  // Of each line, along K.

struct TileShape {
  int rows, cols;  // A warp group has 64 rows, and all the columns.
  int stages;
  int boxes;         // Of each warp, in which entries wait for TMA to store them.
  int resident = 1;  // Blocks that share a multiprocessor.
  int cluster = 1;   // Blocks, one above the other.
};

// Large tiles reuse more, and small ones make more blocks. Those with a side of 192 fill the
// multiprocessors where powers of two would leave a quarter idle.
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
    {.rows = 64, .cols = 64, .stages = 4, .boxes = 1, .resident = 3},  // For many tiny products.
}};

struct HopperPlan {
  hopper::Schedule schedule;
  bool sums_lines = false;  // Whether the kernel adds up the lines of bytes, with no first pass.
};

// What a plan depends on, besides the sizes.
struct OperandFormat {
  int in_bytes;    // Of an element of A or B.
  bool is_packed;  // Whether a first pass copies an operand anyway.
};

// The most that a plan's schedule may ask for.
std::size_t most_schedule_bytes(const hopper::Sizes& sizes, int in_bytes);

// The plan that should be fastest on the current device.
HopperPlan plan_for_hopper(const hopper::Sizes& sizes, const OperandFormat& format,
                           const GpuTuning& tuning);

}  // namespace course::narrow
