// Convolution in NHWC by im2col. The lowered matrix is checked too.

#include "06_im2col_conv/shared/lowering_kind.hpp"

using namespace course;

namespace {

struct Patches {
  struct Entry {
    int n, p, q, r, s, c;
  };
  static Entry entry(ConvShape z, int index) {
    const int patch = index / z.taps(), tap = index % z.taps();
    return {patch / z.q() / z.p(), patch / z.q() % z.p(), patch % z.q(),
            tap / z.c / z.s,       tap / z.c % z.s,       tap % z.c};
  }

  static std::size_t bytes(ConvShape z) { return lowered_matrix_bytes(z); }
  static std::int64_t row_length(ConvShape z) { return z.taps(); }
  static bool is_used(ConvShape /*z*/, int /*index*/) { return true; }
  static Origin origin(ConvShape z, int index) {
    const auto [n, p, q, r, s, c] = entry(z, index);
    return {n, p * z.stride_h + r - z.pad_h, q * z.stride_w + s - z.pad_w, c};
  }
  static std::string name(ConvShape z, int index) {
    const auto [n, p, q, r, s, c] = entry(z, index);
    return fmt::format("tap (r = {}, s = {}, c = {}) of patch (n = {}, p = {}, q = {})", r, s, c, n,
                       p, q);
  }
};

}  // namespace

COURSE_KIND(lowered) { return lowering_kind<Patches>(); }
