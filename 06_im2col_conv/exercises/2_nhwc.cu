// Exercise: the direct kernel, in the other layout.
//
// Now the input is NHWC, the filters are KRSC, and the output is NPQK. Start from your answer to
// `direct`, and keep its stores coalesced.
//
// Grade it with: ./course check 06 nhwc

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

__global__ void nhwc(ConvShape z, const float* in, const float* filters, const float* bias,
                     float* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= z.patches() * z.k) return;

  // TODO: find this thread's n, p, q and k, and then its sum.
}

void conv_nhwc(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
               void* /*workspace*/) {
  nhwc<<<(z.patches() * z.k + 255) / 256, 256>>>(z, in, filters, bias, out);
}
