#pragma once

#include <course/conv_sizes.hpp>

using course::ConvShape;

// The workspace has room for lowered[n][q][y][s·c], with y over the padded height, and no more.
__global__ void lower(ConvShape z, const float* in, float* lowered) {
  const int height = z.h + 2 * z.pad_h;
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= z.n * z.q() * height * z.s * z.c) return;
  const int c = index % z.c, s = index / z.c % z.s, row = index / (z.c * z.s);
  const int q = row / height % z.q(), n = row / height / z.q();
  const int y = row % height - z.pad_h, x = q * z.stride_w + s - z.pad_w;
  const bool inside = y >= 0 && y < z.h && x >= 0 && x < z.w;
  lowered[index] = inside ? in[((n * z.h + y) * z.w + x) * z.c + c] : 0;
}
