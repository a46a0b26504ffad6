// Step 2: one thread for each output, in NCHW. Slow on purpose.
//
// This is chapter 02's kernel over again: two loads from global memory for each multiply-add, and
// no value is ever kept for a second use.

#include <course/conv_sizes.hpp>

using course::ConvShape;

__global__ void direct(ConvShape z, const float* in, const float* filters, const float* bias,
                       float* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= z.patches() * z.k) return;
  const int q = index % z.q(), p = index / z.q() % z.p();
  const int k = index / (z.p() * z.q()) % z.k, n = index / (z.p() * z.q() * z.k);

  float sum = bias ? bias[k] : 0;
  for (int c = 0; c < z.c; ++c) {
    for (int r = 0; r < z.r; ++r) {
      for (int s = 0; s < z.s; ++s) {
        const int y = p * z.stride_h + r - z.pad_h, x = q * z.stride_w + s - z.pad_w;
        if (y < 0 || y >= z.h || x < 0 || x >= z.w) continue;  // The padding is zeros.
        sum +=
            in[((n * z.c + c) * z.h + y) * z.w + x] * filters[((k * z.c + c) * z.r + r) * z.s + s];
      }
    }
  }
  out[index] = sum;
}

void conv_direct(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                 void* /*workspace*/) {
  direct<<<(z.patches() * z.k + 255) / 256, 256>>>(z, in, filters, bias, out);
}
