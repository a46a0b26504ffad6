#pragma once

// Packing copies a block of A or B into the very order in which the micro-kernel will read it. The
// copy costs n² and serves n³ work, which then runs on neighbouring addresses whatever the strides.

#include <cstdint>

#include "01_cpu_gemm/lib/micro_kernel.hpp"

namespace course {

// This is a matrix with any strides. Swapping the two strides transposes it for free.
struct MatrixView {
  const float* data;
  std::int64_t row_stride, col_stride;

  MatrixView from(std::int64_t row, std::int64_t col) const {
    return {data + row * row_stride + col * col_stride, row_stride, col_stride};
  }
  MatrixView transposed() const { return {data, col_stride, row_stride}; }
};

constexpr int round_up(int value, int step) { return (value + step - 1) / step * step; }

// Cuts a depth×width block into *panels*, which are strips of `panel_width` columns. Stores one
// panel after another, each row by row, and fills up the last with zeros. For A, pass the
// transpose.
void pack(MatrixView block, int depth, int width, int panel_width, float* packed);

// Computes C = alpha · A · B + beta · C for a rows×cols block of C, from packed blocks of A and B.
void multiply_packed(const MicroKernel& kernel, const float* packed_a, const float* packed_b,
                     int rows, int cols, int depth, float alpha, float beta, float* c,
                     std::int64_t row_length);

}  // namespace course
