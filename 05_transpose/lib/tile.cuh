#pragma once

#include <cstddef>

namespace course::transposing {

// This is the tile that a block moves. `in` and `out` are its offsets, in elements.
struct Tile {
  std::size_t in, out;
  // These reach from the tile's corner to the input's edge, and so may exceed the tile.
  int height, width;
};

// Tiles are numbered down the input, which is along the output's rows. Blocks that run together
// then write whole rows of the output, which is faster than reading whole rows of the input.
template <int kHeight, int kWidth = kHeight>
__device__ Tile tile_of_block(int rows, int cols, unsigned extra_rows = 0) {
  const unsigned down = (rows + extra_rows - 1) / kHeight + 1, across = (cols - 1) / kWidth + 1;
  const unsigned column = blockIdx.x / down;
  const int top = blockIdx.x % down * kHeight, left = column % across * kWidth;
  const std::size_t matrix = column / across;
  return {(matrix * rows + top) * cols + left, (matrix * cols + left) * rows + top, rows - top,
          cols - left};
}

}  // namespace course::transposing
