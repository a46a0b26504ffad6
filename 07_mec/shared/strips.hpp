#pragma once

#include "06_im2col_conv/shared/lowering_kind.hpp"

namespace course {

// This describes MEC's lowered[n][q][row][s][c], where `row` counts the padding too.
struct Strips {
  struct Entry {
    int n, q, row, s, c;
  };
  static Entry entry(ConvShape z, int index) {
    const int height = z.h + 2 * z.pad_h, line = index / z.c / z.s;
    return {line / height / z.q(), line / height % z.q(), line % height, index / z.c % z.s,
            index % z.c};
  }

  static std::size_t bytes(ConvShape z) {
    return sizeof(float) * z.n * z.q() * (z.h + 2 * z.pad_h) * z.s * z.c;
  }
  static int row_length(ConvShape z) { return z.s * z.c; }
  static bool is_used(ConvShape z, int index) {  // A stride can skip rows.
    const int row = entry(z, index).row;
    return row < std::min(row / z.stride_h, z.p() - 1) * z.stride_h + z.r;
  }
  static Origin origin(ConvShape z, int index) {
    const auto [n, q, row, s, c] = entry(z, index);
    return {n, row - z.pad_h, q * z.stride_w + s - z.pad_w, c};
  }
  static std::string name(ConvShape z, int index) {
    const auto [n, q, row, s, c] = entry(z, index);
    return fmt::format("(row = {}, s = {}, c = {}) of strip (n = {}, q = {})", row, s, c, n, q);
  }
};

}  // namespace course
