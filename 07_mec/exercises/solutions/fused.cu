// A thread has the four sums of one window in its registers, and each weight serves all four.

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

__global__ void fused(ConvShape z, const float* in, const float* filters, const float* bias,
                      float* out) {
  const int rows = z.p() / 2, cols = z.q() / 2, index = blockIdx.x * blockDim.x + threadIdx.x;
  const int k = index % z.k, col = index / z.k % cols, row = index / z.k / cols % rows;
  const int n = index / z.k / cols / rows;
  if (n >= z.n) return;

  float sums[4] = {};
  const float* filter = &filters[k * z.taps()];
  for (int r = 0; r < z.r; ++r) {
    for (int s = 0; s < z.s; ++s) {
      for (int c = 0; c < z.c; ++c) {
        const float weight = *filter++;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          const int y = (2 * row + i / 2) * z.stride_h + r - z.pad_h;
          const int x = (2 * col + i % 2) * z.stride_w + s - z.pad_w;
          if (y >= 0 && y < z.h && x >= 0 && x < z.w)
            sums[i] += weight * in[((n * z.h + y) * z.w + x) * z.c + c];
        }
      }
    }
  }
  out[index] = fmaxf(0, fmaxf(fmaxf(sums[0], sums[1]), fmaxf(sums[2], sums[3])) + bias[k]);
}

void conv_fused(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                void* /*workspace*/) {
  const int outputs = z.n * (z.p() / 2) * (z.q() / 2) * z.k;
  fused<<<(outputs + 255) / 256, 256>>>(z, in, filters, bias, out);
}
