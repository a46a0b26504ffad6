#pragma once

// wgmma can read bytes only if they lie along K. If an operand is stored the other way, a first
// pass can transpose it. But a product with few rows spends its time reading that operand, and the
// pass would make it three times as slow. So here the consumers transpose each stage where it lies,
// while the tensor cores still multiply the stage before it.

#include "04_column_major/lib/hopper/narrow_loads.cuh"

namespace course::narrow {

// A warpgroup transposes one box. TMA has stored it as 128 values of k by 64 lines, with the
// 64-byte swizzle. It becomes 64 lines by 128 values of k, with the 128-byte swizzle.
//
// Each warp takes 16 lines, as 8 squares of 16×16 bytes. ldmatrix can transpose only pairs of
// bytes, so a square takes two of its matrices. With g = lane / 4 and t = lane % 4, a lane gets:
//
//   from one matrix    lines 2g and 2g + 1, at k = 4t and 4t + 1
//   from the other     lines 2g and 2g + 1, at k = 4t + 2 and 4t + 3
//
// The lane sorts those 8 bytes into a word for each line, and stmatrix stores the words. For half
// of a matrix's rows, "one" and "the other" change places. Its 8 rows then lie in different banks.
class BoxInRegisters {
 public:
  __device__ __forceinline__ void load(const StageRow* box) {
    const auto* const stored = reinterpret_cast<const uint4(*)[4]>(box);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int k = 32 * i + 16 * square_ + row_ / 2 * 4 + 2 * is_other_ + row_ % 2;
      ptx::ldmatrix_trans(pairs_[i], stored[k][warp_ ^ k / 2 % 4]);
    }
  }

  __device__ __forceinline__ void store_transposed(StageRow* box) const {
    // Each digit of a selector names one of the 8 bytes. The even bytes belong to line 2g.
    constexpr unsigned kToOtherLine = 0x1111;
    const unsigned of_even_line = lane_ % 4 < 2 ? 0x6420 : 0x2064;
    const unsigned selector = lane_ / 4 < 4 ? of_even_line : of_even_line ^ kToOtherLine;
    const int line = 16 * warp_ + 2 * row_ + is_other_;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      unsigned words[4];
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        words[j] = __byte_perm(pairs_[i][j / 2 * 2], pairs_[i][j / 2 * 2 + 1],
                               j % 2 ? selector ^ kToOtherLine : selector);
      }
      ptx::stmatrix(box[line][(2 * i + square_) ^ line % 8], words);
    }
  }

 private:
  int lane_ = threadIdx.x % 32, warp_ = threadIdx.x / 32 % 4;
  // Each instruction moves two squares. This lane gives it the address of one row of one matrix.
  int row_ = lane_ % 8, square_ = lane_ / 16, is_other_ = lane_ / 8 % 2 ^ row_ / 4;
  unsigned pairs_[4][4] = {};
};

// A ByteTransposer serves one piece of a tile, whose stages have kRows lines of A first.
template <int kRows>
class ByteTransposer {
 public:
  // The arguments count the boxes of each operand that must be transposed.
  __device__ ByteTransposer(int of_a, int of_b) : of_a_(of_a), of_both_(of_a + of_b) {}

  // All the consumers call this together, and their warpgroups take the boxes in turn.
  __device__ __forceinline__ void transpose(StageRow* stage, int warpgroup) const {
#pragma unroll 1
    for (int first = 0; first < of_both_; first += kRows / 64) {
      const int number = first + warpgroup;
      const int first_line = number < of_a_ ? 64 * number : kRows + 64 * (number - of_a_);
      BoxInRegisters box;
      if (number < of_both_) box.load(stage + first_line);
      ptx::named_barrier_sync<2 * kRows>();  // A warp overwrites bytes that other warps have read.
      if (number < of_both_) box.store_transposed(stage + first_line);
    }
    ptx::fence_proxy_async();
    ptx::named_barrier_sync<2 * kRows>();  // Each warpgroup multiplies boxes that others stored.
  }

 private:
  int of_a_, of_both_;
};

}  // namespace course::narrow
