// The way back through 2×2 max pooling, in NHWC.

#include <algorithm>

#include "common/grader/formula.hpp"
#include "common/grader/kind.hpp"

using namespace course;

namespace {

void with_many_ties(Bytes& input, std::uint64_t seed) {
  random_values<float>(input, seed);
  for (float& value : input.as<float>()) value = std::round(4 * value);  // -0 is among them.
}

struct Unpool final : Formula<float> {
  static Call bind(auto* function) {
    return [=](const Operands& x) {
      function(x.input<float>(0), x.input<float>(1), x.result<float>(), x.shape[0], x.shape[1],
               x.shape[2], x.shape[3]);
    };
  }

  std::string_view size_syntax() const override { return "NxHxWxC"; }
  Extents extents(const Shape& shape) const override {
    const std::uint64_t n = shape[0], h = shape[1], w = shape[2], c = shape[3];
    const Extent full = array_of<float>(n * h * w * c, with_many_ties);
    return {{full, array_of<float>(n * (h / 2) * (w / 2) * c, with_special_values)}, full};
  }
  std::vector<Shape> ragged_shapes() const override {
    return {{1, 2, 2, 1}, {1, 4, 6, 1}, {2, 2, 4, 3}, {1, 3, 2, 2}, {3, 7, 9, 5}, {2, 6, 5, 37}};
  }

  ArrayShapes array_shapes(const Shape& shape) const override {
    const ArrayShape::Axis n{"n", shape[0]}, y{"y", shape[1]}, x{"x", shape[2]}, c{"c", shape[3]};
    const ArrayShape::Axis p{"p", y.size / 2}, q{"q", x.size / 2};
    return {{{"in", {n, y, x, c}, true}, {"out_gradient", {n, p, q, c}, true}},
            {"in_gradient", {n, y, x, c}, true}};
  }
  Coordinates focus_for(const Shape& /*shape*/, Coordinates entry) const override {
    entry["p"] = entry["y"] / 2;
    entry["q"] = entry["x"] / 2;
    return entry;
  }

  Expected expect(const Operands& x, int index, float result) const override {
    const int h = x.shape[1], w = x.shape[2], c = x.shape[3];
    const int col = index / c % w, row = index / c / w % h, n = index / c / w / h;
    if (row / 2 >= h / 2 || col / 2 >= w / 2)
      return {0, 0, "an odd last row or column is in no window"};
    const float* in = x.input<float>(0);
    const int corner = index - (row % 2 * w + col % 2) * c;
    const int winner = std::max({corner, corner + c, corner + w * c, corner + w * c + c},
                                [&](int i, int j) { return in[i] < in[j]; });
    if (winner == index)
      return {x.input<float>(1)[((n * (h / 2) + row / 2) * (w / 2) + col / 2) * c + index % c], 0};
    return {0, 0,
            in[index] == in[winner] && result != 0 ? "of equal values, only the first wins" : ""};
  }
};

}  // namespace

COURSE_KIND(unpool) {
  return {.signature = COURSE_SIGNATURE(Unpool::bind, const float* in, const float* out_gradient,
                                        float* in_gradient, int n, int h, int w, int c),
          .problems = {std::make_shared<Unpool>()},
          .sizes = {.budget = {2, 8, 8, 32}, .timed_on_cpu = {128, 28, 28, 16}}};
}
