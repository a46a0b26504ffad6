#pragma once

// This file lists the main loop's tiles. A *tile* is the part of C that one block computes.

#include <tuple>

namespace course::gemm {

inline constexpr int kDepth = 16;  // Each round of the loop goes this far along K.

// The parameters of a Tile are, in order:
//
//   kRows, kCols               the part of C that a block computes
//   kThreadRows, kThreadCols   the part that one thread computes
//   kResident                  how many blocks must fit on a multiprocessor, which limits registers
//   kSplitResident             the same for split_loop.cuh; 0 if that loop does not use this tile
//
// As in chapter 03's last step, a warp is 4 lanes down by 8 across. Each lane owns squares of 4×4
// outputs, which lie 16 rows or 32 columns apart.
template <int kRows_, int kCols_, int kThreadRows_, int kThreadCols_, int kResident_,
          int kSplitResident_ = 0>
struct Tile {
  static constexpr int kRows = kRows_, kCols = kCols_;
  static constexpr int kThreadRows = kThreadRows_, kThreadCols = kThreadCols_;
  static constexpr int kResident = kResident_;
  static constexpr int kSplitResident = kSplitResident_;

  static constexpr int kWarpRows = 4 * kThreadRows, kWarpCols = 8 * kThreadCols;
  static constexpr int kThreads = (kRows / kThreadRows) * (kCols / kThreadCols);
};

// Large tiles reuse each value more often. Small tiles waste less at an edge, and make more blocks.
using Tiles =
    std::tuple<Tile<128, 128, 8, 8, 2>, Tile<128, 64, 8, 8, 4, 3>, Tile<64, 128, 8, 8, 4, 3>,
               Tile<64, 64, 8, 4, 4, 4>, Tile<128, 32, 8, 4, 4>, Tile<32, 32, 4, 4, 8>>;

// Calls `use` with the tile of this index, as a type.
template <int kIndex = 0, class Use>
void with_tile(int index, Use use) {
  if (index == kIndex) return use(std::tuple_element_t<kIndex, Tiles>{});
  if constexpr (kIndex + 1 < std::tuple_size_v<Tiles>) with_tile<kIndex + 1>(index, use);
}

}  // namespace course::gemm
