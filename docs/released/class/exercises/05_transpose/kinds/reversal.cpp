#include "common/grader/formula.hpp"
#include "common/grader/kind.hpp"

using namespace course;

struct Reversal : Formula<float> {
  static Call bind(auto* function) {
    return [=](const Operands& x) { function(x.input<float>(0), x.result<float>(), x.shape[0]); };
  }

  std::string_view size_syntax() const override { return "N"; }
  Extents extents(const Shape& shape) const override {
    return {.inputs = {array_of<float>(shape[0])}, .output = array_of<float>(shape[0])};
  }
  std::vector<Shape> ragged_shapes() const override { return {{1}, {2}, {33}}; }

  Expected expect(const Operands& x, int index, float /*result*/) const override {
    return {.value = x.input<float>(0)[x.shape[0] - 1 - index], .tolerance = 0};
  }
};

COURSE_KIND(reversal) {
  return {.signature = COURSE_SIGNATURE(Reversal::bind, const float* in, float* out, int n),
          .problems = {std::make_shared<Reversal>()},
          .sizes = {.budget = {4096}}};
}
