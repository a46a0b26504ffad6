#pragma once

// An OutputRow tells the gathering loop how to store one row of its result. The epilogue works out
// the row's address once, and the lane then stores all its sums for that row.

#include <cstdint>

namespace course::gemm {

// An entry becomes alpha · sum + beta · entry + bias.
struct OutputRow {
  float* first;
  std::int64_t apart = 1;       // The columns are this many floats apart.
  bool wide = true;             // It is true if the row is made of whole, aligned float4s.
  const float* bias = nullptr;  // If it is not null, it has a value for each column.
  float alpha = 1, beta = 0;

  // The sums are for four columns from `left` on, for four from left + 16 on, and so on.
  template <int kCount>
  __device__ __forceinline__ void store(float (&sums)[kCount][4], int left, int cols) const {
    const auto for_each_sum = [&](auto use) {
#pragma unroll
      for (int i = 0; i < 4 * kCount; ++i) {
        const int x = i / 4 * 16 + i % 4;
        if (x < cols - left) use(sums[i / 4][i % 4], x);
      }
    };
    float* const mine = first + left * apart;
    if (alpha != 1) for_each_sum([&](float& sum, int /*x*/) { sum *= alpha; });
    if (beta != 0) for_each_sum([&](float& sum, int x) { sum += beta * mine[x * apart]; });
    if (bias) for_each_sum([&](float& sum, int x) { sum += bias[left + x]; });
    if (!wide) return for_each_sum([&](float sum, int x) { mine[x * apart] = sum; });
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const float4 four = make_float4(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
      if (16 * i < cols - left) reinterpret_cast<float4*>(mine)[4 * i] = four;
    }
  }
};

}  // namespace course::gemm
