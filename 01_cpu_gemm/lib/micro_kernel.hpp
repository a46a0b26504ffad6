#pragma once

// A *micro-kernel* is the innermost loop of a fast CPU GEMM. It computes a small tile of C that
// stays in registers.

#include <cstdint>
#include <string_view>
#include <vector>

namespace course {

struct MicroKernel {
  std::string_view name;
  int rows, cols;   // The tile of C has this size.
  int block_depth;  // A panel of A this deep stays in the L1 cache,
  int block_width;  // and a block of B this deep and this wide in the L2.

  // tile = alpha · a_panel · b_panel + beta · tile, from panels as packing.hpp makes them.
  // With beta = 0, the tile is not read.
  void (*multiply)(int depth, const float* a_panel, const float* b_panel, float alpha, float beta,
                   float* tile, std::int64_t row_length);
};

// Returns the micro-kernels that this processor can run, with the best first.
const std::vector<MicroKernel>& micro_kernels();

}  // namespace course
