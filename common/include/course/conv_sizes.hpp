#pragma once

// This header has the sizes of a convolution. It includes no other header, so a kernel that needs
// only the sizes compiles in half the time that it would take with conv_shape.hpp.

#ifdef __CUDACC__
#define COURSE_ANYWHERE __host__ __device__
#else
#define COURSE_ANYWHERE
#endif

namespace course {

// A layout is the order of the indices in memory. Filters are KCRS with NCHW, and KRSC with NHWC.
enum class Layout { kNchw, kNhwc };

enum class ConvPass { kForward, kInputGradient, kFilterGradient };

// The input is n pictures, each with c channels of h×w pixels. There are k filters of r×s, and the
// output has k channels of p×q. The letters are those of cuDNN's manual. A *patch* is the part of
// the input under one position of a filter, and a *tap* is one weight of a filter.
struct ConvShape {
  int n = 1;                       // The pictures of the batch.
  int c = 1;                       // The channels of the input.
  int h = 1, w = 1;                // The height and the width of the input.
  int k = 1;                       // The filters, which are the channels of the output.
  int r = 1, s = 1;                // The height and the width of a filter.
  int stride_h = 1, stride_w = 1;  // How far apart the patches lie.
  int pad_h = 0, pad_w = 0;        // The zeros on each side of the input.
  // A filter's taps lie this far apart on the input. The steps and exercises always use 1.
  int dilation_h = 1, dilation_w = 1;

  bool is_dilated() const { return dilation_h != 1 || dilation_w != 1; }
  COURSE_ANYWHERE int span_h() const { return (r - 1) * dilation_h + 1; }  // The rows of a patch.
  COURSE_ANYWHERE int span_w() const { return (s - 1) * dilation_w + 1; }
  COURSE_ANYWHERE int p() const { return (h + 2 * pad_h - span_h()) / stride_h + 1; }
  COURSE_ANYWHERE int q() const { return (w + 2 * pad_w - span_w()) / stride_w + 1; }
  COURSE_ANYWHERE int patches() const { return n * p() * q(); }  // One for each output pixel.
  COURSE_ANYWHERE int taps() const { return c * r * s; }  // The values in a patch, or in a filter.
};

}  // namespace course
