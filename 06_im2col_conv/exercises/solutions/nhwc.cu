// The channel comes last in every tensor, so neighbouring threads take neighbouring filters.

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

__global__ void nhwc(ConvShape z, const float* in, const float* filters, const float* bias,
                     float* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= z.patches() * z.k) return;
  const int k = index % z.k, patch = index / z.k;
  const int q = patch % z.q(), p = patch / z.q() % z.p(), n = patch / (z.p() * z.q());

  float sum = bias ? bias[k] : 0;
  for (int r = 0; r < z.r; ++r) {
    for (int s = 0; s < z.s; ++s) {
      const int y = p * z.stride_h + r - z.pad_h, x = q * z.stride_w + s - z.pad_w;
      if (y < 0 || y >= z.h || x < 0 || x >= z.w) continue;
      for (int c = 0; c < z.c; ++c) {
        sum +=
            in[((n * z.h + y) * z.w + x) * z.c + c] * filters[((k * z.r + r) * z.s + s) * z.c + c];
      }
    }
  }
  out[index] = sum;
}

void conv_nhwc(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
               void* /*workspace*/) {
  nhwc<<<(z.patches() * z.k + 255) / 256, 256>>>(z, in, filters, bias, out);
}
