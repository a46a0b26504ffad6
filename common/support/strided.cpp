// This file copies a strided matrix into row-major order.

#include "common/support/strided.hpp"

#include <algorithm>

#include "common/support/host.hpp"

namespace course {

using Index = std::int64_t;

void gather(const Strided& from, Index rows, Index cols, float* to) {
  // Copying in blocks of 16×16 floats reads whole cache lines, whichever order the source has.
  constexpr Index kBlock = 16;
#pragma omp parallel for if (rows * cols > Index{kWorthThreads})
  for (Index top = 0; top < rows; top += kBlock) {
    for (Index left = 0; left < cols; left += kBlock) {
      for (Index row = top; row < std::min(top + kBlock, rows); ++row) {
        for (Index col = left; col < std::min(left + kBlock, cols); ++col) {
          to[row * cols + col] = from.data[from.index(row, col)];
        }
      }
    }
  }
}

}  // namespace course
