// Exercise: convolution as the definition has it, with one thread for each output.
//
// The input is NCHW, the filters are KCRS, and the output is NKPQ. Add bias[k], unless `bias` is
// null.
//
// Grade it with: ./course check 06 direct

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

__global__ void direct(ConvShape z, const float* in, const float* filters, const float* bias,
                       float* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= z.patches() * z.k) return;
  const int q = index % z.q(), p = index / z.q() % z.p();
  const int k = index / (z.p() * z.q()) % z.k, n = index / (z.p() * z.q() * z.k);

  // TODO: sum over c, r and s. Whatever lies in the padding counts as 0.
}

void conv_direct(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                 void* /*workspace*/) {
  direct<<<(z.patches() * z.k + 255) / 256, 256>>>(z, in, filters, bias, out);
}
