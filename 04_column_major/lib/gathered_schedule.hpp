#pragma once

// This file lists the tiles of hopper/gathering_loop.cuh, and chooses a tile and a schedule for a
// product. schedule.hpp defines panel, worker and share.

#include <array>

#include "04_column_major/lib/schedule.hpp"

namespace course::hopper {

struct TileShape {
  int rows, cols;        // One block computes this much of C.
  double panel_cycles;   // One panel takes about this many clock cycles. The figure is fitted.
  bool in_fp16 = false;  // If this is false, the tile works in TF32.
  int resident = 1;      // This many blocks run on a multiprocessor at once.

  constexpr int depth() const { return in_fp16 ? 64 : 32; }  // A panel goes this far along K.
};

// A narrow tile gives the tensor cores little to do, and its warps mostly wait for one instruction
// after another. So it is taller, and has more warps to hide that wait. The tile of 64×64 is for
// batches of many small products. The tiles in TF32 must come first.
inline constexpr std::array<TileShape, 8> kTileShapes = {{
    {.rows = 128, .cols = 128, .panel_cycles = 2320},
    {.rows = 192, .cols = 64, .panel_cycles = 1770},
    {.rows = 256, .cols = 32, .panel_cycles = 1740},
    {.rows = 192, .cols = 32, .panel_cycles = 1260},
    {.rows = 64, .cols = 64, .panel_cycles = 780, .resident = 2},
    {.rows = 128, .cols = 128, .panel_cycles = 2680, .in_fp16 = true},
    {.rows = 192, .cols = 64, .panel_cycles = 2600, .in_fp16 = true},
    {.rows = 128, .cols = 96, .panel_cycles = 2300, .in_fp16 = true},
}};

// Returns the room for one panel in packed_b.cuh. That is two slots, each with 4 bytes for each of
// 64 × cols values, and 128 bytes for its scale.
constexpr std::size_t packed_panel_bytes(int cols) { return 2 * (sizeof(float) * 64 * cols + 128); }

enum class Stores {
  kWide,        // A lane stores four neighbours at once.
  kTransposed,  // A lane stores single entries, beside those of the neighbouring rows.
  kScattered,   // A lane stores single entries, four apart from any other lane's.
};

// This says how A and the result lie in memory, as far as that changes the time.
struct Access {
  bool wide_loads;  // It is true if a lane can load several neighbours of A at once.
  Stores stores;
  bool is_matrix = false;  // Or else A is the patches of a convolution, which overlap.
};

// Returns the schedule that should be fastest on the current device. Its plan.cycles is the
// estimate.
Schedule make_schedule(const Sizes& sizes, const Access& access, Math math,
                       const GpuTuning& tuning);

// Returns the same, but only if the call may use wgmma, and the schedule should beat `rival`, which
// is the main loop's plan.
std::optional<Schedule> if_faster(const Sizes& sizes, const Access& access, const gemm::Plan& rival,
                                  Math math, const GpuTuning& tuning);

}  // namespace course::hopper
