// Exercise: implicit GEMM.
//
// Multiply the lowered matrix by the transposed filters in tiles, as chapter 03 does, but never
// store that matrix: fetch each entry of a tile from the input itself. The input is NHWC, the
// filters are KRSC and the output is NPQK. `bias` may be null, and `workspace` is.
//
// Grade it with: ./course check 06 implicit

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

void conv_implicit(ConvShape z, const float* in, const float* filters, const float* bias,
                   float* out, void* /*workspace*/) {
  // TODO: launch a kernel of your own.
}
