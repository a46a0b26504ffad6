// delta = (softmax of each row of scores − y) / batch.

#include <fmt/format.h>

#include "common/grader/formula.hpp"
#include "common/grader/kind.hpp"

using namespace course;

namespace {

void with_some_large(Bytes& input, std::uint64_t seed) {
  random_values<float>(input, seed);
  for (float& value : input.as<float>()) value *= value > 0.9F ? 100 : 1;
}

// No constant brings all of these within the range of expf, or even of a double's exp.
template <int kShift>
void with_shift(Bytes& input, std::uint64_t seed) {
  with_some_large(input, seed);
  for (float& value : input.as<float>()) value += kShift;
}

template <int kShift>
struct SoftmaxDelta final : Formula<float> {
  static Call bind(auto* function) {
    return [=](const Operands& x) {
      function(x.input<float>(0), x.input<float>(1), x.result<float>(), x.shape[0], x.shape[1]);
    };
  }

  std::string_view size_syntax() const override { return "BATCHxCLASSES"; }
  Extents extents(const Shape& shape) const override {
    const Extent rows = array_of<float>(std::uint64_t{1} * shape[0] * shape[1], with_some_large);
    return {{array_of<float>(rows.count, with_shift<kShift>), rows}, rows};
  }
  std::string variant() const override {
    return kShift == 0 ? "" : fmt::format("with scores near {}", kShift);
  }
  std::vector<Shape> ragged_shapes() const override {
    return {{1, 1}, {1, 2}, {3, 2}, {5, 10}, {37, 3}, {300, 10}};
  }

  ArrayShapes array_shapes(const Shape& shape) const override {
    const std::vector<ArrayShape::Axis> axes = {{"row", shape[0]}, {"class", shape[1]}};
    return {{{"scores", axes}, {"y", axes}}, {"delta", axes}};
  }

  Expected expect(const Operands& x, int index, float result) const override {
    const int batch = x.shape[0], classes = x.shape[1];
    const float* scores = x.input<float>(0);
    double total = 0;
    for (int i = 0; i < classes; ++i)
      total += std::exp(double{scores[index / classes * classes + i]} - scores[index]);
    // An answer that adds log(total) to the largest score rounds at the size of that score.
    const double y = x.input<float>(1)[index], difference = 1 / total - y,
                 allowed = 2e-5 * (1 + std::abs(y)) + 2e-7 * std::abs(kShift);
    return {difference / batch, allowed / batch,
            !std::isfinite(result) ? "something overflowed, or every term underflowed to 0"
            : std::abs(result - difference) <= allowed ? "it is `batch` times too large"
            : std::abs(result * batch + difference) <= allowed
                ? "its sign is reversed: subtract y from the softmax"
                : ""};
  }
};

}  // namespace

COURSE_KIND(softmax) {
  return {.signature = COURSE_SIGNATURE(SoftmaxDelta<0>::bind, const float* scores, const float* y,
                                        float* delta, int batch, int classes),
          .problems = {std::make_shared<SoftmaxDelta<0>>(), std::make_shared<SoftmaxDelta<1000>>(),
                       std::make_shared<SoftmaxDelta<-1000>>()},
          .sizes = {.budget = {128, 10}, .timed_on_cpu = {4096, 10}}};
}
