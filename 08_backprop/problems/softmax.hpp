#pragma once

#include "common/harness/step.hpp"

namespace course {

// The softmax of each row of a matrix: exp(score), over the row's sum of those.
class Softmax final : public Problem {
 public:
  enum class Scores {
    kModerate,
    kHuge,
    kVeryNegative
  };  // The last two are far beyond expf's range.

  using Function = void(const float* scores, float* out, int rows, int cols);
  static Call bind(std::function<Function> function);

  explicit Softmax(Scores scores = Scores::kModerate) : scores_(scores) {}

  std::string_view size_syntax() const override { return "ROWSxCOLS"; }
  std::string_view rate_unit() const override { return "GB/s"; }
  Extents extents(const Shape& shape) const override;
  double work(const Shape& shape) const override { return extents(shape).bytes(); }
  std::vector<Shape> ragged_shapes() const override;
  std::vector<Shape> large_ragged_shapes() const override { return {{70'001, 5}, {3, 300'007}}; }
  Verdict check(const Operands& on_host) const override;
  std::string variant() const override;

 private:
  Scores scores_;
};

Step cudnn_softmax();

}  // namespace course
