// delta (m×n) = (next_delta (m×k) · wᵀ) ⊙ f'(z), where w is n×k and f is the sigmoid.

#include "common/grader/formula.hpp"
#include "common/grader/kind.hpp"

using namespace course;

namespace {

struct Delta final : Formula<float> {
  static Call bind(auto* function) {
    return [=](const Operands& x) {
      function(x.input<float>(0), x.input<float>(1), x.input<float>(2), x.result<float>(),
               x.shape[0], x.shape[1], x.shape[2]);
    };
  }

  std::string_view size_syntax() const override { return "MxNxK"; }
  Extents extents(const Shape& shape) const override {
    const std::uint64_t m = shape[0], n = shape[1], k = shape[2];
    return {{array_of<float>(m * k), array_of<float>(n * k), array_of<float>(m * n)},
            array_of<float>(m * n)};
  }
  std::vector<Shape> ragged_shapes() const override {
    return {{1, 1, 1}, {4, 3, 1}, {2, 3, 5}, {37, 1, 2}, {17, 33, 10}, {3, 260, 7}};
  }

  ArrayShapes array_shapes(const Shape& shape) const override {
    const ArrayShape::Axis m{"row", shape[0]}, n{"col", shape[1]}, k{"k", shape[2]};
    return {{{"next_delta", {m, k}}, {"w", {n, k}}, {"z", {m, n}}}, {"delta", {m, n}}};
  }

  Expected expect(const Operands& x, int index, float result) const override {
    const int n = x.shape[1], k = x.shape[2], row = index / n, col = index % n;
    ExactSum sum, untransposed;
    for (int i = 0; i < k; ++i) {
      sum.add(double{x.input<float>(0)[row * k + i]} * x.input<float>(1)[col * k + i]);
      untransposed.add(double{x.input<float>(0)[row * k + i]} * x.input<float>(1)[i * n + col]);
    }
    const double f = 1 / (1 + std::exp(-double{x.input<float>(2)[index]})), slope = f * (1 - f);
    const double allowed = tolerance(k + 4, sum.magnitude, Rounding::kRandom);
    const auto is = [&](double value) { return std::abs(result - value) <= allowed; };
    return {sum.value * slope, allowed,
            is(sum.value)                    ? "the factor f'(z) is missing"
            : is(untransposed.value * slope) ? "w is not read transposed"
                                             : ""};
  }
};

}  // namespace

COURSE_KIND(delta) {
  return {.signature = COURSE_SIGNATURE(Delta::bind, const float* next_delta, const float* w,
                                        const float* z, float* delta, int m, int n, int k),
          .problems = {std::make_shared<Delta>()},
          .sizes = {.budget = {32, 64, 32}, .timed_on_cpu = {128, 1568, 128}}};
}
