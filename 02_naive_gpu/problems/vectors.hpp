#pragma once

// Work on vectors of N floats, in which each element is its own business.

#include "common/grader/formula.hpp"

namespace course {

// c = a + b
class VectorSum final : public Formula<float> {
 public:
  using Function = void(const float* a, const float* b, float* c, int n);
  static Call bind(std::function<Function> function);

  std::string_view size_syntax() const override { return "N"; }
  Extents extents(const Shape& shape) const override;
  std::vector<Shape> ragged_shapes() const override;

 private:
  Expected expect(const Operands& x, int index, float result) const override;
};

// Even elements go through many rounds of one rule, and odd ones of another: see step 6.
class TwoRules final : public Formula<float> {
 public:
  using Function = void(const float* in, float* out, int n);
  static Call bind(std::function<Function> function);

  std::string_view size_syntax() const override { return "N"; }
  std::string_view rate_unit() const override { return "GFLOP/s"; }
  Extents extents(const Shape& shape) const override;
  double work(const Shape& shape) const override;
  std::vector<Shape> ragged_shapes() const override;

 private:
  Expected expect(const Operands& x, int index, float result) const override;
};

}  // namespace course
