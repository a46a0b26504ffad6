#pragma once

// A float has 24 significant bits, but a tensor core reads only 11 of them, in the format TF32. So
// we *split* a float into two TF32 numbers, x = high + low. A product then takes three
// multiplications, since low · low is too small to matter (Ootomo and Yokota, 2022).

#include <cmath>

namespace course {

// Rounds to nearest: adds half of the last bit that is kept, and clears the 13 bits below it.
__device__ __forceinline__ float round_to_tf32(float x) {
  return __uint_as_float((__float_as_uint(x) + 0x1000) & 0xFFFFE000);
}

// Returns the nearest TF32, and keeps a NaN. The addition above could carry a NaN's bits into its
// sign, and leave −0.
__device__ __forceinline__ float to_tf32(float x) { return isnan(x) ? x : round_to_tf32(x); }

template <int kCount>
struct SplitFragment {
  float high[kCount], low[kCount];

  __device__ __forceinline__ void set(int index, float x) {
    high[index] = round_to_tf32(x);
    low[index] = x - high[index];  // This is exact, and 2^11 times smaller. It keeps a NaN.
  }
};

}  // namespace course
