// Step 5: serve an NCHW caller with step 4.
//
// One picture in NCHW is a matrix of channels by pixels, and in NHWC it is that matrix transposed.
// So changing the layout is chapter 05's transpose, once for each picture or filter.

#include <course/conv_sizes.hpp>
#include <course/transpose.hpp>

using course::ConvShape;

std::size_t conv_im2col_nhwc_workspace_bytes(ConvShape z);  // Step 4.
void conv_im2col_nhwc(ConvShape z, const float* in, const float* filters, const float* bias,
                      float* out, void* workspace);

// Each part is rounded up to 16 bytes, so that the next can be read with wide loads.
static std::size_t in_floats(ConvShape z) { return (z.n * z.c * z.h * z.w + 3) / 4 * 4; }
static std::size_t filter_floats(ConvShape z) { return (z.k * z.taps() + 3) / 4 * 4; }
static std::size_t out_floats(ConvShape z) { return (z.patches() * z.k + 3) / 4 * 4; }

std::size_t conv_via_nhwc_workspace_bytes(ConvShape z) {
  return sizeof(float) * (in_floats(z) + filter_floats(z) + out_floats(z)) +
         conv_im2col_nhwc_workspace_bytes(z);
}

void conv_via_nhwc(ConvShape z, const float* in, const float* filters, const float* bias,
                   float* out, void* workspace) {
  float* in_nhwc = static_cast<float*>(workspace);
  float* filters_krsc = in_nhwc + in_floats(z);
  float* out_nhwc = filters_krsc + filter_floats(z);

  course::transpose({.rows = z.c, .cols = z.h * z.w, .batch = z.n}, in, in_nhwc);
  course::transpose({.rows = z.c, .cols = z.r * z.s, .batch = z.k}, filters, filters_krsc);
  conv_im2col_nhwc(z, in_nhwc, filters_krsc, bias, out_nhwc, out_nhwc + out_floats(z));
  course::transpose({.rows = z.p() * z.q(), .cols = z.k, .batch = z.n}, out_nhwc, out);
}
