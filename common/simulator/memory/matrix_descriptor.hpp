#pragma once

// wgmma finds a matrix in shared memory through a matrix descriptor, which has 64 bits.
//
// A *line* is a row of A or a column of B. Usually the matrix is K-major, which means that the
// entries of a line are neighbours. The hardware reads core matrices of 8 chunks of 16 bytes.

#include <array>
#include <cstdint>

#include "common/simulator/memory/swizzle.hpp"

namespace course::sim {

class MatrixDescriptor {
 public:
  explicit MatrixDescriptor(std::uint64_t bits)
      : start_(offset_in(bits)),
        leading_offset_(offset_in(bits >> 16)),
        stride_offset_(offset_in(bits >> 32)),
        base_offset_(bits >> 49 & 7),
        swizzle_(kSwizzleOfMode[bits >> 62]) {}

  std::uint32_t start() const { return start_; }
  Swizzle swizzle() const { return swizzle_; }

  // The base offset says how many rows of 128 bytes the pattern starts after a multiple of its
  // size.
  std::uint32_t pattern_shift() const { return base_offset_ * 128 % pattern_bytes_of(swizzle_); }

  // This gives the address of a chunk of one line, in a K-major matrix.
  std::uint32_t chunk_of_line(int line, int chunk) const {
    const std::uint32_t row_bytes = row_bytes_of(swizzle_), along = chunk * kSwizzleChunkBytes;
    return address_of(line / 8 * stride_offset_ + line % 8 * row_bytes +
                      along / row_bytes * leading_offset_ + along % row_bytes);
  }

  // In a transposed matrix, a chunk has entry k of eight lines. Its entries have 16 bits.
  std::uint32_t chunk_across_lines(int first_line, int k) const {
    const std::uint32_t row_bytes = row_bytes_of(swizzle_), across = 2 * first_line;
    const bool is_swizzled = swizzle_ != Swizzle::kNone;
    return address_of(across / row_bytes * (is_swizzled ? leading_offset_ : stride_offset_) +
                      k / 8 * (is_swizzled ? stride_offset_ : leading_offset_) + k % 8 * row_bytes +
                      across % row_bytes);
  }

 private:
  static constexpr std::uint32_t kAddressMask = 0x3ffff;
  static constexpr std::array kSwizzleOfMode{Swizzle::kNone, Swizzle::k128Bytes, Swizzle::k64Bytes,
                                             Swizzle::k32Bytes};

  static std::uint32_t offset_in(std::uint64_t field) { return field << 4 & kAddressMask; }

  std::uint32_t address_of(std::uint32_t offset) const {
    const std::uint32_t shift = pattern_shift();
    return (swizzled(swizzle_, start_ + offset - shift) + shift) & kAddressMask;
  }

  std::uint32_t start_, leading_offset_, stride_offset_, base_offset_;
  Swizzle swizzle_;
};

}  // namespace course::sim
