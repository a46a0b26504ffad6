// Challenge: convolution, as fast as you can.
//
// The input is NHWC, the filters are KRSC and the output is NPQK, of any size, stride and padding.
// `bias` may be null, and `workspace` is. Layer cv9 is 32 pictures of 56×56×64 under 64 filters of
// 3×3.
//
// Any kernel that is right and safe passes. Its speed at layer cv9 earns bronze, silver or gold:
// measured if you have a GPU, and estimated if not. Start from an answer of your own, change one
// thing at a time, and read what holds it back.
//
// Grade it with: ./course check 06 fastest

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

void conv_fastest(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                  void* /*workspace*/) {
  // TODO: launch a kernel of your own.
}
