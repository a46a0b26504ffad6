// Exercise: col2im, the way back through im2col.
//
// `lowered` has a row for each patch, in the order n, p, q, and a column for each tap, in the order
// r, s, c. Give each input value, in NHWC, the sum of all the entries that were copies of it.
//
// Grade it with: ./course check 08 col2im

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

__global__ void col2im(ConvShape z, const float* lowered, float* in_gradient) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const int c = index % z.c, x = index / z.c % z.w, y = index / z.c / z.w % z.h;
  const int n = index / z.c / z.w / z.h;
  if (n >= z.n) return;
  // TODO: set in_gradient[index].
}

void backward_col2im(ConvShape z, const float* lowered, float* in_gradient) {
  col2im<<<(z.n * z.h * z.w * z.c + 255) / 256, 256>>>(z, lowered, in_gradient);
}
