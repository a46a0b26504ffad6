#pragma once

// This is the first pass of step 10. It splits each float into two *halves*, which are FP16
// numbers. FP16 spans only 2^-24 to 2^16. So each *line* (a row of A, or a column of B) is first
// scaled by the power of two that puts its largest value between 2^14 and 2^15.

#include "04_column_major/lib/hopper/losses.hpp"
#include "04_column_major/lib/hopper/packing.cuh"
#include "04_column_major/lib/hopper/split_neighbours.cuh"

namespace course::hopper {

// A panel has 128 lines, and goes 64 along K. A *chunk* is 8 neighbours along K, or 16 bytes.
struct HalfPanel {
  static constexpr int kLines = 128, kDepth = 64, kChunks = kDepth / 8;
  uint4 high[kChunks][kLines], low[kChunks][kLines];
};

// Halves is an operand in the workspace, with zeros beyond its edges. It has `tiles` sets of 128
// lines, and each set has `deep` panels.
struct Halves {
  int tiles, deep;
  HalfPanel* panels = nullptr;  // The indices are [tile][along K].
  float* unscale = nullptr;     // Each line has a factor that undoes its scaling.

  __device__ HalfPanel& at(int tile, int panel) const { return panels[tile * deep + panel]; }
};

template <bool kRows>
__device__ __forceinline__ void load_chunk(float (&values)[8], const Operand& x, int line,
                                           int chunk, bool wide) {
  const float* first = x.data + (kRows ? line * x.ld + 8 * chunk : 8 * chunk * x.ld + line);
  const int count = line < x.lines ? x.k - 8 * chunk : 0;
  if (kRows && wide && count >= 8) {
    reinterpret_cast<float4&>(values[0]) = reinterpret_cast<const float4*>(first)[0];
    reinterpret_cast<float4&>(values[4]) = reinterpret_cast<const float4*>(first)[1];
    return;
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) values[i] = i < count ? first[kRows ? i : i * x.ld] : 0;
}

// A block takes kLines whole lines, and reads them twice: first to find their largest values, and
// then to split them. The second time it goes backwards, and so starts with what is still in the
// cache.
template <bool kRows, int kLines, int kThreads>
__global__ void __launch_bounds__(kThreads)
    split_lines(const Operand x, const Halves out, Losses* losses) {
  constexpr int kStep = kThreads / kLines;
  __shared__ unsigned largest[kLines], large[kLines], lossy[kLines];
  const int mine = threadIdx.x % kLines, line = blockIdx.x * kLines + mine;
  const int first = threadIdx.x / kLines, chunks = out.deep * HalfPanel::kChunks;
  const bool wide = reinterpret_cast<std::uintptr_t>(x.data) % 16 == 0 && x.ld % 4 == 0;
  const unsigned same_line = __match_any_sync(~0U, mine);
  const bool is_leader = threadIdx.x % 32 < kLines;
  if (first == 0) largest[mine] = large[mine] = lossy[mine] = 0;
  __syncthreads();  // The counts start at 0.

  // Without their signs, floats are in the order of their bits, and NaN is last.
  unsigned most = 0;
#pragma unroll 4
  for (int chunk = first; chunk < chunks; chunk += kStep) {
    __align__(16) float values[8];
    load_chunk<kRows>(values, x, line, chunk, wide);
#pragma unroll
    for (const float value : values) most = max(most, __float_as_uint(value) & 0x7FFFFFFF);
  }
  if (kLines < 32) most = __reduce_max_sync(same_line, most);
  if (is_leader) atomicMax(&largest[mine], most);
  __syncthreads();  // Every thread has contributed to `largest`.

  // Between 2^-48 and 2^48, the product of two lines' factors is a normal float. A line of zeros
  // needs no scaling.
  constexpr int kMostExponent = 48;
  const bool is_zero = largest[mine] == 0;
  const int exponent = is_zero ? 0 : static_cast<int>(largest[mine] >> 23) - 127;
  const float scale = ldexpf(1, 14 - exponent);
  unsigned large_count = 0, lossy_count = 0;
#pragma unroll 2
  for (int chunk = chunks - 1 - first; chunk >= 0; chunk -= kStep) {
    __align__(16) float values[8];
    __align__(16) __half2 high[4], low[4];
    load_chunk<kRows>(values, x, line, chunk, wide);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float2 scaled = {values[2 * i] * scale, values[2 * i + 1] * scale};
      const SplitNeighbours two(scaled);
      high[i] = two.high;
      low[i] = two.low;
      // losses.hpp defines small and lossy values. 2^7 is 2^-8 of the largest possible scaled
      // value.
      const auto count = [&](float value, float size, float miss) {
        large_count += fabsf(size) >= 0x1p7F;
        lossy_count += value != 0 && fabsf(miss) >= 0x1p-22F * fabsf(size);
      };
      count(values[2 * i], scaled.x, two.rest.x - __low2float(two.low));
      count(values[2 * i + 1], scaled.y, two.rest.y - __high2float(two.low));
    }
    HalfPanel& panel = out.at(line / HalfPanel::kLines, chunk / HalfPanel::kChunks);
    panel.high[chunk % HalfPanel::kChunks][line % HalfPanel::kLines] =
        reinterpret_cast<uint4&>(high);
    panel.low[chunk % HalfPanel::kChunks][line % HalfPanel::kLines] = reinterpret_cast<uint4&>(low);
  }
  if (kLines < 32) large_count = __reduce_add_sync(same_line, large_count);
  if (is_leader) atomicAdd(&large[mine], large_count);
  if (lossy_count > 0) atomicAdd(&lossy[mine], lossy_count);
  __syncthreads();  // Every thread has added its counts.

  if (first > 0) return;
  out.unscale[line] = ldexpf(1, exponent - 14);
  if (is_zero) return;
  const Losses found = {x.k - large[mine], abs(exponent) > kMostExponent ? x.k : lossy[mine]};
  if (found.small > losses->small) atomicMax(&losses->small, found.small);
  if (found.lossy > 0) atomicMax(&losses->lossy, found.lossy);
}

}  // namespace course::hopper
