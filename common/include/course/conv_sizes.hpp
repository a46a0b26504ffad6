#pragma once

// The sizes of a convolution. This header includes no other, so a kernel that needs only the sizes
// compiles in half the time that it would take with conv_shape.hpp.

#ifdef __CUDACC__
#define COURSE_ANYWHERE __host__ __device__
#else
#define COURSE_ANYWHERE
#endif

namespace course {

// The order of the indices in memory. Filters follow the pictures: KCRS with NCHW, KRSC with NHWC.
enum class Layout { kNchw, kNhwc };

enum class ConvPass { kForward, kInputGradient, kFilterGradient };

// n pictures of c channels and h×w pixels, under k filters of r×s, give k channels of p×q.
struct ConvShape {
  int n = 1, c = 1, h = 1, w = 1;
  int k = 1, r = 1, s = 1;
  int stride_h = 1, stride_w = 1;
  int pad_h = 0, pad_w = 0;  // Zeros on both sides.
  // How far apart a filter's taps lie on the input. Always 1 for the worked steps and exercises.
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
