// Each value gathers its own terms, so no two threads write to one place.

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

__global__ void col2im(ConvShape z, const float* lowered, float* in_gradient) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const int c = index % z.c, x = index / z.c % z.w, y = index / z.c / z.w % z.h;
  const int n = index / z.c / z.w / z.h;
  if (n >= z.n) return;
  float sum = 0;
  for (int r = 0; r < z.r; ++r) {
    for (int s = 0; s < z.s; ++s) {
      const int top = y + z.pad_h - r, left = x + z.pad_w - s;  // Of the patch, if there is one.
      if (top < 0 || left < 0 || top % z.stride_h != 0 || left % z.stride_w != 0) continue;
      const int p = top / z.stride_h, q = left / z.stride_w;
      if (p >= z.p() || q >= z.q()) continue;
      sum += lowered[((n * z.p() + p) * z.q() + q) * z.taps() + (r * z.s + s) * z.c + c];
    }
  }
  in_gradient[index] = sum;
}

void backward_col2im(ConvShape z, const float* lowered, float* in_gradient) {
  col2im<<<(z.n * z.h * z.w * z.c + 255) / 256, 256>>>(z, lowered, in_gradient);
}
