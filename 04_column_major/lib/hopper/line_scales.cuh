#pragma once

// This file finds A's scales for gathered_fp16.cuh. Each row gets a new scale in every panel. The
// scale is the power of two that moves the row's largest value to between 2^15 and 2^16, which is
// the top of FP16's range.
//
// Two halves then keep 22 bits of every value down to 2^-18 of the largest. A smaller value is an
// *outlier*, unless it is 0. For example, if the largest value is 4, the scale is 2^13, and values
// of 2^-16 or less are outliers. outliers.cuh multiplies those in another way.

#include <cuda_bf16.h>

#include <cstdint>

#include "04_column_major/lib/hopper/gather.cuh"

namespace course::hopper {

inline constexpr int kHalfValues = 16;  // A lane has 16 of a line's 64 values in a panel.
using TwoRows = float[2][kHalfValues];

inline constexpr int kTopExponent = 15;  // FP16 has no larger exponent.
// We scale only for largest values from 2^-48 to 2^48. A scale of A times a scale of B is then at
// most 2^126, so both it and its inverse are normal floats.
inline constexpr int kMostExponent = 48;

// LineScales finds the scales of a lane's two rows together. A value's *size* is its absolute
// value, rounded to BF16. The sizes from the two rows fill the two ends of one register. Positive
// floats are in the same order as their bits, so one instruction for pairs of 16-bit integers
// compares both rows at once.
class LineScales {
 public:
  __device__ __forceinline__ explicit LineScales(const TwoRows& a) {
    unsigned largest = both(-kMostExponent);  // A smaller row is scaled as if it had this size.
#pragma unroll
    for (int i = 0; i < kHalfValues; i += 2) {
      const unsigned x = sizes(a[0][i], a[1][i]), y = sizes(a[0][i + 1], a[1][i + 1]);
      largest = __vimax3_u16x2(largest, x, y);
      // We subtract 1 from each size (by adding ~0), so that 0 wraps round and is never the
      // smallest.
      smallest_ = __viaddmin_u16x2(x, ~0U, __viaddmin_u16x2(y, ~0U, smallest_));
    }
#pragma unroll
    for (int lanes = 1; lanes < 4; lanes *= 2)  // The four members of a group have the same rows.
      largest = __vmaxu2(largest, __shfl_xor_sync(~0U, largest, lanes));
    powers_ = largest & kExponentBits;
  }

  // With 2^e as the row's entry in powers_, these return 2^(15 − e) and its inverse. They work on
  // the exponent's bits, which start at bit 23 of a float.
  __device__ float scale(int row) const {
    return __uint_as_float(((2U * kBias + kTopExponent) << 23) - bits_of(row, powers_));
  }
  __device__ float unscale(int row) const {
    return __uint_as_float(bits_of(row, powers_) - (kTopExponent << 23));
  }

  // Returns whether this lane may have an outlier. In a row that is too large to scale, or is not
  // finite, every value but 0 counts as an outlier.
  __device__ bool has_outliers() const {
    return (__vminu2(smallest_, limits()) != limits()) |
           (__vmaxu2(powers_, both(kMostExponent)) != both(kMostExponent));
  }

  // A row that is too large has only zeros left once its outliers are gone. Undoing its scale could
  // still overflow, and 0 · ∞ is NaN. So it gets the scale of the largest ordinary row.
  __device__ void limit_huge_rows() { powers_ = __vminu2(powers_, both(kMostExponent)); }

  // Returns a mask, with a bit for each index in the panel at which this lane has an outlier.
  __device__ __forceinline__ std::uint64_t outliers(const TwoRows& a) const {
    std::uint64_t places = 0;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      const bool is_huge = bits_of(row, powers_) > bits_of(row, both(kMostExponent));
      const float limit = is_huge ? INFINITY : __uint_as_float(bits_of(row, limits()));
#pragma unroll
      for (int i = 0; i < kHalfValues; ++i) {
        if (a[row][i] != 0 && !(fabsf(a[row][i]) > limit)) places |= 1ULL << place_along_k(i, 0);
      }
    }
    return places << place_along_k(0, threadIdx.x % 4);
  }

 private:
  // A float or a BF16 stores its exponent plus kBias. A value 2^18 under the top is scaled to 2^-3.
  // Its halves miss it by 2^-25 at most, which is half of FP16's smallest step and 2^-22 of the
  // value.
  static constexpr int kBias = 127, kKeptBelowTop = 18;
  // In a pair of BF16, these are the bits of both exponents, and the lowest bit of each.
  static constexpr unsigned kExponentBits = 0x7F80'7F80, kOneInExponents = 0x0080'0080;

  static __device__ unsigned sizes(float first, float second) {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(first, second);
    return reinterpret_cast<const unsigned&>(pair) & 0x7FFF'7FFF;
  }
  // Returns 2^exponent as a pair of BF16.
  static __device__ constexpr unsigned both(int exponent) {
    return (exponent + kBias) * kOneInExponents;
  }
  // Returns one row's BF16 from a pair, as the bits of a float.
  static __device__ unsigned bits_of(int row, unsigned pair) {
    return row == 0 ? pair << 16 : pair & 0xFFFF'0000;
  }
  // Returns the largest size that is an outlier, for each row.
  __device__ unsigned limits() const { return powers_ - kKeptBelowTop * kOneInExponents; }

  unsigned powers_;          // This has each row's largest size, rounded down to a power of two.
  unsigned smallest_ = ~0U;  // This has the lane's smallest size other than 0, less 1.
};

}  // namespace course::hopper
