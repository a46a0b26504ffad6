#pragma once

#include "common/grader/formula.hpp"

namespace course {

// The sum of each column of a matrix, or of a whole vector. The values are quarters, so that their
// sums are exact in any order.
class Sums final : public Formula<float> {
 public:
  using Function = void(const float* in, float* total, int n);
  using OfColumns = void(const float* in, float* sums, int rows, int cols);
  static Call bind(std::function<Function> function);
  static Call bind_columns(std::function<OfColumns> function);

  explicit Sums(bool of_columns = false) : of_columns_(of_columns) {}

  std::string_view size_syntax() const override { return of_columns_ ? "ROWSxCOLS" : "N"; }
  Extents extents(const Shape& shape) const override;
  std::vector<Shape> ragged_shapes() const override;

 private:
  Expected expect(const Operands& x, int index, float result) const override;
  ArrayShapes array_shapes(const Shape& shape) const override;
  int cols(const Shape& shape) const { return of_columns_ ? shape[1] : 1; }

  bool of_columns_;
};

}  // namespace course
