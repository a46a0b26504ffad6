// The way back through im2col, in NHWC. Its sizes are a convolution's.

#include "common/grader/formula.hpp"
#include "common/grader/kind.hpp"
#include "common/operations/convolution/excerpts.hpp"
#include "common/operations/convolution/problem.hpp"

using namespace course;

namespace {

struct Col2im final : Formula<float> {
  static Call bind(auto* function) {
    return [=](const Operands& x) {
      function(Convolution::sizes(x.shape), x.input<float>(0), x.result<float>());
    };
  }

  std::string_view size_syntax() const override { return forward.size_syntax(); }
  Extents extents(const Shape& shape) const override {
    const ConvShape z = Convolution::sizes(shape);
    return {{array_of<float>(std::uint64_t{1} * z.patches() * z.taps(), with_special_values)},
            forward.extents(shape).inputs[0]};
  }
  std::vector<Shape> ragged_shapes() const override { return forward.ragged_shapes(); }

  ArrayShapes array_shapes(const Shape& shape) const override {
    const ConvShape z = Convolution::sizes(shape);
    return {{{"lowered", {{"patch", z.patches()}, {"tap", z.taps()}}}},
            shape_of_pictures("in_gradient", z, Layout::kNhwc)};
  }
  // The focus is on the last patch that starts at or before the pixel.
  Coordinates focus_for(const Shape& shape, Coordinates entry) const override {
    const ConvShape z = Convolution::sizes(shape);
    const std::int64_t y = entry["y"] + z.pad_h, x = entry["x"] + z.pad_w;
    const auto p = std::min<std::int64_t>(y / z.stride_h, z.p() - 1),
               q = std::min<std::int64_t>(x / z.stride_w, z.q() - 1);
    entry["patch"] = (entry["n"] * z.p() + p) * z.q() + q;
    entry["tap"] = ((y - p * z.stride_h) * z.s + x - q * z.stride_w) * z.c + entry["c"];
    return entry;
  }

  Expected expect(const Operands& x, int index, float result) const override {
    const ConvShape z = Convolution::sizes(x.shape);
    const int c = index % z.c, col = index / z.c % z.w, row = index / z.c / z.w % z.h,
              n = index / z.c / z.w / z.h;
    ExactSum sum;
    bool is_one_term = false;
    for (int r = 0; r < z.r; ++r) {
      for (int s = 0; s < z.s; ++s) {
        const int top = row + z.pad_h - r, left = col + z.pad_w - s, p = top / z.stride_h,
                  q = left / z.stride_w;
        if (top < 0 || left < 0 || top % z.stride_h || left % z.stride_w || p >= z.p() ||
            q >= z.q())
          continue;
        const float term =
            x.input<float>(0)[((n * z.p() + p) * z.q() + q) * z.taps() + (r * z.s + s) * z.c + c];
        sum.add(term);
        is_one_term = is_one_term || term == result;
      }
    }
    return {sum.value, tolerance(z.r * z.s, sum.magnitude, Rounding::kRandom),
            is_one_term ? "that is one patch's share, but overlapping patches add up" : ""};
  }
  std::string name_arguments(const Shape& shape) const override {
    return Convolution::name_sizes(shape);
  }
  Shape parse_size(std::string_view text) const override { return forward.parse_size(text); }
  std::string name_of(const Shape& shape) const override { return forward.name_of(shape); }

  Convolution forward{Layout::kNhwc};
};

}  // namespace

COURSE_KIND(col2im) {
  return {.signature = COURSE_SIGNATURE(Col2im::bind, course::ConvShape z, const float* lowered,
                                        float* in_gradient),
          .problems = {std::make_shared<Col2im>()},
          .sizes = {
              .budget = Convolution::shape(
                  {.c = 32, .h = 8, .w = 8, .r = 3, .s = 3, .pad_h = 1, .pad_w = 1}),
              .timed_on_cpu = Convolution::shape(
                  {.n = 128, .c = 16, .h = 14, .w = 14, .r = 5, .s = 5, .pad_h = 2, .pad_w = 2})}};
}
