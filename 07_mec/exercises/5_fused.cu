// Exercise: convolve, add the bias, apply ReLU and pool, without storing the full-size output.
//
// The input is NHWC and the filters are KRSC. The output is z.n × z.p()/2 × z.q()/2 × z.k: the
// largest of each 2×2 window, or 0 if that is larger. An odd last row or column is dropped.
// `workspace` is null.
//
// Grade it with: ./course check 07 fused

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

void conv_fused(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                void* /*workspace*/) {
  // TODO: launch a kernel of your own.
}
