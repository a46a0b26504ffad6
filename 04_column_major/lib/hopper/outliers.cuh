#pragma once

// The terms for which A's values are beyond the range of its halves. A warp leaves them out of the
// FP16 product, and multiplies them by itself with step 8's three mma in TF32. So no value is too
// small for the FP16 split: it only takes longer.

#include "04_column_major/lib/hopper/packed_b.cuh"

namespace course::hopper {

// Sets the warp's values to 0 at each place in the panel where any of its rows has an outlier.
// Returns a bit for each such place.
__device__ __forceinline__ std::uint64_t leave_out_outliers(TwoRows& a, const LineScales& scales) {
  if (!__any_sync(~0U, scales.has_outliers())) return 0;
  const std::uint64_t mine = scales.outliers(a);
  const std::uint64_t upper = __reduce_or_sync(~0U, static_cast<unsigned>(mine >> 32));
  const std::uint64_t places = upper << 32 | __reduce_or_sync(~0U, static_cast<unsigned>(mine));
#pragma unroll
  for (int i = 0; i < kHalfValues; ++i) {
    if (places >> place_along_k(0, threadIdx.x % 4) & 1ULL << place_along_k(i, 0))
      a[0][i] = a[1][i] = 0;
  }
  return places;
}

// Adds the terms at those places, eight places at a time. `value_of_a(row, place)` loads one of the
// lane's two rows again.
template <int kCols, class ValueOfA>
__device__ __forceinline__ void add_outliers(float* sums, std::uint64_t places, ValueOfA value_of_a,
                                             const Slot<kCols>& b) {
  const int member = threadIdx.x % 4, group = threadIdx.x % 32 / 4;
  while (places != 0) {
    int mine[2] = {-1, -1};  // Member t has places t and t + 4 of the eight, if there are so many.
#pragma unroll 1
    for (int i = 0; i < 8 && places != 0; ++i, places &= places - 1) {
      if (i == member) mine[0] = __ffsll(places) - 1;
      if (i == member + 4) mine[1] = __ffsll(places) - 1;
    }
    SplitFragment<4> of_a;
#pragma unroll
    for (int i = 0; i < 4; ++i) of_a.set(i, mine[i / 2] < 0 ? 0 : value_of_a(i % 2, mine[i / 2]));

#pragma unroll
    for (int row = 0; row < kCols; row += 8) {
      SplitFragment<2> of_b;  // Each of B's halves is a TF32 number as it is.
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        const unsigned place = max(mine[i], 0), chunk = place / 16 * 2 + place / 2 % 2;
        const auto half = [&](const auto& part) {
          return __half2float((&part[chunk][row + group][place / 4 % 4].x)[place % 2]);
        };
        of_b.high[i] = half(b.fp16.high) * b.unscale;
        of_b.low[i] = half(b.fp16.low) * (b.unscale / kLowScale);
      }
      float part[4] = {};
      ptx::mma(part, of_a.low, of_b.high);
      ptx::mma(part, of_a.high, of_b.low);
      ptx::mma(part, of_a.high, of_b.high);
#pragma unroll
      for (int i = 0; i < 4; ++i) sums[row / 2 + i] += part[i];
    }
  }
}

}  // namespace course::hopper
