#pragma once

#include <cstdint>

// A matrix of bytes in either order.
template <class Byte>
struct ByteMatrix {
  Byte* data;
  int rows, cols;
  bool by_columns;

  __device__ Byte& at(int row, int col) const {
    return data[by_columns ? col * rows + row : row * cols + col];
  }
  __device__ unsigned or_zero(int row, int col) const {
    return row < rows && col < cols ? at(row, col) : 0;
  }
};

// From a sum to an entry of C.
struct Rescale {
  int offset, mult, shift;

  __device__ std::uint8_t operator()(int sum) const {
    const std::int64_t half = (std::int64_t{1} << shift) / 2;
    const std::int64_t scaled = ((std::int64_t{sum} + offset) * mult + half) >> shift;
    return scaled < 0 ? 0 : scaled > 255 ? 255 : scaled;
  }
};

using Input = ByteMatrix<const std::uint8_t>;
using Output = ByteMatrix<std::uint8_t>;
