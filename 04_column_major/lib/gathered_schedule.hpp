#pragma once

// The tiles of hopper/gathering_loop.cuh, and the choice of a schedule for it.

#include <array>

#include "04_column_major/lib/schedule.hpp"

namespace course::hopper {

struct TileShape {
  int rows, cols;
  double panel_cycles;   // What one panel takes, roughly.
  bool in_fp16 = false;  // Or else in TF32.
  int resident = 1;      // Blocks that share a multiprocessor.

  constexpr int depth() const { return in_fp16 ? 64 : 32; }  // Of a panel, along K.
};

// A narrow tile has little for the tensor cores to do, and its warps mostly wait for one
// instruction after another. So it is taller, and has more warps.
inline constexpr std::array<TileShape, 7> kTileShapes = {{
    {.rows = 128, .cols = 128, .panel_cycles = 2320},
    {.rows = 192, .cols = 64, .panel_cycles = 1770},
    {.rows = 256, .cols = 32, .panel_cycles = 1740},
    {.rows = 192, .cols = 32, .panel_cycles = 1260},
    {.rows = 64, .cols = 64, .panel_cycles = 780, .resident = 2},  // For many small products.
    {.rows = 128, .cols = 128, .panel_cycles = 2680, .in_fp16 = true},
    {.rows = 192, .cols = 64, .panel_cycles = 2600, .in_fp16 = true},
}};

// The room for one panel of a tile in packed_b.cuh: two floats for each value, and two headers.
constexpr std::size_t packed_panel_bytes(int cols) { return 2 * (sizeof(float) * 64 * cols + 128); }

enum class Stores {
  kWide,        // A lane stores four neighbours at once.
  kTransposed,  // It stores single entries, beside those of the lanes above and below it.
  kScattered,   // It stores single entries, four apart from any other lane's.
};

// How the operands and the result lie in memory, as far as that changes the time.
struct Access {
  bool wide_loads;  // Whether a lane can load several neighbours of A at once.
  Stores stores;
  bool is_matrix = false;  // Or else A is the patches of a convolution, which overlap.
};

// The schedule that should be fastest on the current device. plan.cycles says how fast.
Schedule make_schedule(const Sizes& sizes, const Access& access, Math math,
                       const GpuTuning& tuning);

// The same, if the call may take wgmma, and that should beat the main loop's plan for it.
std::optional<Schedule> if_faster(const Sizes& sizes, const Access& access, const gemm::Plan& rival,
                                  Math math, const GpuTuning& tuning);

}  // namespace course::hopper
