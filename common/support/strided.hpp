#pragma once

// A Strided is a view of a matrix with any distance between its rows and between its columns. So it
// can be row-major or column-major, with or without gaps.

#include <cstdint>

namespace course {

struct Strided {
  const float* data;
  std::int64_t row_stride, col_stride;

  std::int64_t index(std::int64_t row, std::int64_t col) const {
    return row * row_stride + col * col_stride;
  }
};

// This function copies a rows×cols matrix into row-major order, without gaps.
void gather(const Strided& from, std::int64_t rows, std::int64_t cols, float* to);

}  // namespace course
