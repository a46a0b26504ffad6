// Exercise: MEC's lowering.
//
// The input is NHWC. The strip of picture n and output column q has every row of the padded input,
// but only the z.s pixels of each that the filter covers in that column.
//
// Grade it with: ./course check 07 strips

#include <course/conv_sizes.hpp>  // In common/include.

#include "07_mec/exercises/given/multiply.cuh"  // The rest of the convolution.

using course::ConvShape;

// The workspace has room for lowered[n][q][y][s·c], with y over the padded height, and no more.
__global__ void lower(ConvShape z, const float* in, float* lowered) {
  const int height = z.h + 2 * z.pad_h;
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= z.n * z.q() * height * z.s * z.c) return;
  // TODO: take `index` apart into n, q, y, s and c, and copy that value, or 0 in the padding.
}

void conv_strips(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                 void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  const int count = z.n * z.q() * (z.h + 2 * z.pad_h) * z.s * z.c;
  lower<<<(count + 255) / 256, 256>>>(z, in, lowered);
  multiply<<<(z.patches() * z.k + 255) / 256, 256>>>(z, lowered, filters, bias, out);
}
