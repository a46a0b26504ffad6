#pragma once

// A *warpgroup* is four warps. Together they multiply 64 rows of A by a panel of B.

#include "04_column_major/lib/hopper/packing.cuh"
#include "04_column_major/lib/hopper/wgmma.cuh"

namespace course::hopper {

// A lane has this row of its warpgroup's 64, and also the row 8 below.
__device__ __forceinline__ int row_of_lane() {
  return threadIdx.x / 32 % 4 * 16 + threadIdx.x % 32 / 4;
}

// This holds a lane's values of those two rows in one panel, split into high and low parts.
struct FragmentsOfA {
  static constexpr int kSteps = kDepth / 8;  // One wgmma goes 8 along K.

  // `value(row, quad)` must return the lane's value in that quad (packing.cuh) of its row 0 or 1.
  template <class Value>
  __device__ __forceinline__ explicit FragmentsOfA(Value value) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
#pragma unroll
      for (int i = 0; i < 4; ++i) steps[step].set(i, value(i % 2, 2 * step + i / 2));
      ptx::fence_operands(steps[step].high);
      ptx::fence_operands(steps[step].low);
    }
  }

  SplitFragment<4> steps[kSteps];
};

// Adds A·B to `sums`. The tensor cores add up the panel in `part`, while the warp runs
// `meanwhile()`.
template <int kCols, class Meanwhile>
__device__ __forceinline__ void add_product(float* sums, float (&part)[kCols / 2],
                                            const FragmentsOfA& a, const SplitPanel<kCols>& b,
                                            Meanwhile meanwhile) {
  const ptx::MatrixDescriptor first = ptx::descriptor_no_swizzle(b.high);
  const auto high = [&](int step) { return first.after(2 * step * sizeof(b.high[0])); };
  const auto low = [&](int step) { return high(step).after(sizeof(b.high)); };
  ptx::wgmma_fence();
#pragma unroll
  for (int step = 0; step < FragmentsOfA::kSteps; ++step) {  // The small terms go first.
    ptx::wgmma_tf32(part, a.steps[step].low, high(step), step > 0);
    ptx::wgmma_tf32(part, a.steps[step].high, low(step), true);
  }
#pragma unroll
  for (int step = 0; step < FragmentsOfA::kSteps; ++step)
    ptx::wgmma_tf32(part, a.steps[step].high, high(step), true);
  ptx::wgmma_commit_group();
  meanwhile();
  ptx::wgmma_wait_group<0>(part);

#pragma unroll
  for (int i = 0; i < kCols / 2; ++i) sums[i] += part[i];  // Here, sums are rounded to nearest.
}

// Calls `take(row, col, four)` with four neighbours in a row of C. A lane has two columns in each
// of two rows, so it first exchanges two sums with the lane beside it.
template <int kCount, class Take>
__device__ __forceinline__ void for_each_four(const float (&sums)[kCount], Take take) {
  const bool odd = threadIdx.x % 2;
#pragma unroll
  for (int i = 0; i < kCount; i += 4) {
    const float x = __shfl_xor_sync(~0U, odd ? sums[i] : sums[i + 2], 1);
    const float y = __shfl_xor_sync(~0U, odd ? sums[i + 1] : sums[i + 3], 1);
    const float four[4] = {odd ? x : sums[i], odd ? y : sums[i + 1], odd ? sums[i + 2] : x,
                           odd ? sums[i + 3] : y};
    take(row_of_lane() + (odd ? 8 : 0), 2 * i + threadIdx.x % 4 / 2 * 4, four);
  }
}

}  // namespace course::hopper
