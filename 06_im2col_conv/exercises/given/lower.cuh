#pragma once

#include <course/conv_sizes.hpp>

__global__ void lower_entry(course::ConvShape z, const float* in, float* lowered) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const int patch = index / z.taps(), tap = index % z.taps();
  if (patch >= z.patches()) return;
  const int q = patch % z.q(), p = patch / z.q() % z.p(), n = patch / (z.p() * z.q());
  const int c = tap % z.c, s = tap / z.c % z.s, r = tap / (z.c * z.s);
  const int y = p * z.stride_h + r - z.pad_h, x = q * z.stride_w + s - z.pad_w;
  const bool inside = y >= 0 && y < z.h && x >= 0 && x < z.w;
  lowered[index] = inside ? in[((n * z.h + y) * z.w + x) * z.c + c] : 0;
}

// Fills a matrix that has a row for each patch and a column for each tap. The input is NHWC.
inline void lower(course::ConvShape z, const float* in, float* lowered) {
  lower_entry<<<(z.patches() * z.taps() + 255) / 256, 256>>>(z, in, lowered);
}
