#pragma once

#include <course/conv_sizes.hpp>

using course::ConvShape;

// One thread for each output: the dot product of a window with a filter.
__global__ void multiply(ConvShape z, const float* lowered, const float* filters, const float* bias,
                         float* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x, patch = index / z.k, k = index % z.k;
  if (patch >= z.patches()) return;
  const int q = patch % z.q(), p = patch / z.q() % z.p(), n = patch / (z.p() * z.q());
  const int strip = (z.h + 2 * z.pad_h) * z.s * z.c;
  const float* window = lowered + (n * z.q() + q) * strip + p * z.stride_h * z.s * z.c;

  const int taps = z.taps();
  float sum = bias ? bias[k] : 0;
  for (int tap = 0; tap < taps; ++tap) sum += window[tap] * filters[k * taps + tap];
  out[index] = sum;
}
