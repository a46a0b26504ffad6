#pragma once

// The sizes of a convolution.

#include <climits>
#include <course/arguments.hpp>
#include <string>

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

// Throws BadArgument unless the sizes make sense, and each tensor can be indexed with an int.
inline void require_valid(const ConvShape& z) {
  const auto at_least = [](const char* name, int value, int least) {
    if (value >= least) return;
    throw BadArgument(
        name, "is " + std::to_string(value) + ", but must be at least " + std::to_string(least));
  };
  const auto axis = [&](const char* name, long long filter, int input, int pad,
                        const char* larger) {
    const long long padded = input + 2LL * pad;
    if (padded > INT_MAX) throw BadArgument("pad", "is too large");
    if (filter <= padded) return;
    throw BadArgument(name, "makes the filter " + std::string(larger) + " (" +
                                std::to_string(filter) + ") than the padded input (" +
                                std::to_string(padded) + ")");
  };
  at_least("n", z.n, 1);
  at_least("c", z.c, 1);
  at_least("h", z.h, 1);
  at_least("w", z.w, 1);
  at_least("k", z.k, 1);
  at_least("r", z.r, 1);
  at_least("s", z.s, 1);
  at_least("stride_h", z.stride_h, 1);
  at_least("stride_w", z.stride_w, 1);
  at_least("pad_h", z.pad_h, 0);
  at_least("pad_w", z.pad_w, 0);
  at_least("dilation_h", z.dilation_h, 1);
  at_least("dilation_w", z.dilation_w, 1);
  axis("r", (z.r - 1LL) * z.dilation_h + 1, z.h, z.pad_h, "taller");
  axis("s", (z.s - 1LL) * z.dilation_w + 1, z.w, z.pad_w, "wider");
  constexpr double kMost = INT_MAX - 65536;
  if (1.0 * z.n * z.c * z.h * z.w > kMost || 1.0 * z.n * z.k * z.p() * z.q() > kMost ||
      1.0 * z.k * z.c * z.r * z.s > kMost) {
    throw BadArgument("shape", "makes a tensor of 2^31 values or more");
  }
}

}  // namespace course
