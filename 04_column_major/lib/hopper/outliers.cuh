#pragma once

// An *outlier* is a value of A that two halves cannot hold to 22 bits (see line_scales.cuh). The
// warp leaves it out of the FP16 product. Afterwards, the warp adds the missing terms with step 8's
// three mma in TF32. So an outlier costs time, but no accuracy.

#include "04_column_major/lib/hopper/packed_b.cuh"

namespace course::hopper {

// Finds each index in the panel at which any of the warp's 16 rows has an outlier, and sets all 16
// values there to 0. Returns a mask with a bit for each such index.
__device__ __forceinline__ std::uint64_t leave_out_outliers(TwoRows& a, LineScales& scales) {
  if (!__any_sync(~0U, scales.has_outliers())) return 0;
  const std::uint64_t mine = scales.outliers(a);
  const std::uint64_t upper = __reduce_or_sync(~0U, static_cast<unsigned>(mine >> 32));
  const std::uint64_t places = upper << 32 | __reduce_or_sync(~0U, static_cast<unsigned>(mine));
#pragma unroll
  for (int i = 0; i < kHalfValues; ++i) {
    if (places >> place_along_k(0, threadIdx.x % 4) & 1ULL << place_along_k(i, 0))
      a[0][i] = a[1][i] = 0;
  }
  scales.limit_huge_rows();
  return places;
}

// Adds the terms that leave_out_outliers() left out. One mma is 8 deep, so each round takes 8 bits
// of the mask. `value_of_a(row, place)` loads a value of the lane's row 0 or 1 again.
template <int kCols, class ValueOfA>
__device__ __forceinline__ void add_outliers(float* sums, std::uint64_t places, ValueOfA value_of_a,
                                             const Slot<kCols>& b) {
  const int member = threadIdx.x % 4, group = threadIdx.x % 32 / 4;
  while (places != 0) {
    // As in any fragment, member t has numbers t and t + 4 of the eight. −1 means that there is
    // none.
    int mine[2] = {-1, -1};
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
      SplitFragment<2> of_b;  // TF32 has as many bits as FP16, so B's halves fit exactly.
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        // This undoes place_along_k(), to find where pack_b() has stored the value.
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
