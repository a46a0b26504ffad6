#pragma once

// A float is split into two *halves*, which are FP16 numbers: a high part and a low part. It must
// first be scaled into FP16's range.

#include <cuda_fp16.h>

namespace course::hopper {

// This splits two neighbours along K. One register holds both high parts, and another both low
// parts, which are multiplied by `low_scale`.
struct SplitNeighbours {
  __device__ __forceinline__ explicit SplitNeighbours(float2 scaled, float low_scale = 1) {
    high = __float22half2_rn(scaled);
    rest = {scaled.x - __low2float(high), scaled.y - __high2float(high)};
    low = __floats2half2_rn(rest.x * low_scale, rest.y * low_scale);
  }

  __half2 high, low;
  float2 rest;  // This is exactly what the high parts leave over.
};

}  // namespace course::hopper
