#pragma once

// The scales of A in the FP16 split, when A has no first pass. Each row gets a new scale in every
// panel: the power of two that puts its largest value there between 2^15 and 2^16.
//
// Two halves then keep 22 bits of every value down to 2^-18 of the largest. A smaller value is an
// *outlier*, unless it is 0. outliers.cuh deals with those.

#include <cuda_bf16.h>

#include <cstdint>

#include "04_column_major/lib/hopper/gather.cuh"

namespace course::hopper {

inline constexpr int kHalfValues = 16;  // A lane's share of one line, in a panel of 64.
using TwoRows = float[2][kHalfValues];

inline constexpr int kTopExponent = 15;
// Within 2 to the power of plus or minus this, the product of two scales is an ordinary float.
inline constexpr int kMostExponent = 48;

// A lane's two rows are scaled together. Their sizes, as BF16, share a register, and instructions
// for pairs of 16-bit integers compare both at once. Positive floats are in the order of their
// bits.
class LineScales {
 public:
  __device__ __forceinline__ explicit LineScales(const TwoRows& a) {
    unsigned largest = both(-kMostExponent);  // Smaller rows are scaled as if they had this size.
#pragma unroll
    for (int i = 0; i < kHalfValues; i += 2) {
      const unsigned x = sizes(a[0][i], a[1][i]), y = sizes(a[0][i + 1], a[1][i + 1]);
      largest = __vimax3_u16x2(largest, x, y);
      // Each size is taken less 1, so that 0 wraps round and is never the smallest.
      smallest_ = __viaddmin_u16x2(x, ~0U, __viaddmin_u16x2(y, ~0U, smallest_));
    }
#pragma unroll
    for (int lanes = 1; lanes < 4; lanes *= 2)
      largest = __vmaxu2(largest, __shfl_xor_sync(~0U, largest, lanes));
    powers_ = largest & kExponentBits;
  }

  __device__ float scale(int row) const {
    return __uint_as_float(((2U * kBias + kTopExponent) << 23) - bits_of(row, powers_));
  }
  __device__ float unscale(int row) const {
    return __uint_as_float(bits_of(row, powers_) - (kTopExponent << 23));
  }

  // Whether this lane may have an outlier. A row that is too large, or not finite, has nothing
  // else.
  __device__ bool has_outliers() const {
    return (__vminu2(smallest_, limits()) != limits()) |
           (__vmaxu2(powers_, both(kMostExponent)) != both(kMostExponent));
  }

  // Has a bit for each place in the panel at which this lane has an outlier.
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
  static constexpr int kBias = 127, kKeptBelowTop = 18;
  static constexpr unsigned kExponentBits = 0x7F80'7F80, kOneInExponents = 0x0080'0080;

  static __device__ unsigned sizes(float first, float second) {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(first, second);
    return reinterpret_cast<const unsigned&>(pair) & 0x7FFF'7FFF;
  }
  // 2^exponent as BF16, twice.
  static __device__ constexpr unsigned both(int exponent) {
    return (exponent + kBias) * kOneInExponents;
  }
  // One of two BF16, as the bits of a float.
  static __device__ unsigned bits_of(int row, unsigned pair) {
    return row == 0 ? pair << 16 : pair & 0xFFFF'0000;
  }
  __device__ unsigned limits() const { return powers_ - kKeptBelowTop * kOneInExponents; }

  unsigned powers_;  // Each row's largest size, rounded down to a power of two.
  unsigned smallest_ = ~0U;
};

}  // namespace course::hopper
