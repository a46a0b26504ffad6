#include "01_cpu_gemm/lib/packing.hpp"

#include <algorithm>
#include <array>

namespace course {
namespace {

// With the width known to the compiler, a panel's row is a few wide moves.
template <int kWidth>
void pack_whole_panels(MatrixView block, int depth, int panels, float* packed) {
  if (block.col_stride == 1) {  // Go along the block's rows, as they lie in memory.
    for (int i = 0; i < depth; ++i) {
      const float* row = block.from(i, 0).data;
      for (int panel = 0; panel < panels; ++panel) {
        std::copy_n(row + panel * kWidth, kWidth, packed + (panel * depth + i) * kWidth);
      }
    }
    return;
  }
  for (int panel = 0; panel < panels; ++panel) {
    for (int i = 0; i < depth; ++i, packed += kWidth) {
      const float* row = block.from(i, panel * kWidth).data;
      for (int col = 0; col < kWidth; ++col) packed[col] = row[col * block.col_stride];
    }
  }
}

// Returns how many columns it packed.
template <int... kWidths>
int pack_if_width_is_one_of(MatrixView block, int depth, int width, int panel_width,
                            float* packed) {
  const int panels = width / panel_width;
  const bool done = ((panel_width == kWidths &&
                      (pack_whole_panels<kWidths>(block, depth, panels, packed), true)) ||
                     ...);
  return done ? panels * panel_width : 0;
}

// At C's edge, the micro-kernel works on a spare tile, and only the part that exists is kept.
void multiply_edge(const MicroKernel& kernel, const float* a_panel, const float* b_panel, int rows,
                   int cols, int depth, float alpha, float beta, float* c,
                   std::int64_t row_length) {
  std::array<float, 512> spare;  // This is larger than any tile.
  kernel.multiply(depth, a_panel, b_panel, alpha, 0, spare.data(), kernel.cols);
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col) {
      float& entry = c[row * row_length + col];
      entry = spare[row * kernel.cols + col] + (beta == 0 ? 0 : beta * entry);
    }
  }
}

}  // namespace

void pack(MatrixView block, int depth, int width, int panel_width, float* packed) {
  // The widths are the sides of the micro-kernels' tiles.
  const int done =
      pack_if_width_is_one_of<6, 8, 12, 16, 32>(block, depth, width, panel_width, packed);
  packed += done * depth;
  for (int first = done; first < width; first += panel_width) {
    for (int i = 0; i < depth; ++i) {
      for (int col = first; col < first + panel_width; ++col) {
        *packed++ = col < width ? *block.from(i, col).data : 0;
      }
    }
  }
}

void multiply_packed(const MicroKernel& kernel, const float* packed_a, const float* packed_b,
                     int rows, int cols, int depth, float alpha, float beta, float* c,
                     std::int64_t row_length) {
  for (int row = 0; row < rows; row += kernel.rows) {    // A's panel stays in the L1 cache
    for (int col = 0; col < cols; col += kernel.cols) {  // while B's panels come by from the L2.
      const float* a_panel = packed_a + row * depth;
      const float* b_panel = packed_b + col * depth;
      float* tile = c + row * row_length + col;
      if (row + kernel.rows <= rows && col + kernel.cols <= cols) {
        kernel.multiply(depth, a_panel, b_panel, alpha, beta, tile, row_length);
      } else {
        multiply_edge(kernel, a_panel, b_panel, std::min(kernel.rows, rows - row),
                      std::min(kernel.cols, cols - col), depth, alpha, beta, tile, row_length);
      }
    }
  }
}

}  // namespace course
