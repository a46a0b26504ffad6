#pragma once

// This file defines matrix multiplication as a Problem. GEMM is BLAS's name for it: general matrix
// multiply.

#include <memory>

#include "common/harness/step.hpp"
#include "common/operations/gemm/reference.hpp"

namespace course {

// A shape is {M, N, K}. An optional fourth side counts the products of a batch, whose matrices
// follow one another in memory.
inline int batch_of(const Shape& shape) { return shape.size() > 3 ? shape[3] : 1; }

// The problem is C = A·B, where A is m×k, B is k×n, and all three are row-major.
class Gemm : public Problem {
 public:
  using Function = void(const float* a, const float* b, float* c, int m, int n, int k);
  static Call bind(std::function<Function> function);
  static WorkspaceSize bind_workspace(std::size_t (*bytes)(int m, int n, int k)) {
    return [=](const Operands& x) { return bytes(x.shape[0], x.shape[1], x.shape[2]); };
  }

  explicit Gemm(Rounding rounding = Rounding::kRandom) : rounding_(rounding) {}

  std::string_view size_syntax() const override { return "MxNxK"; }
  std::string_view rate_unit() const override { return "GFLOP/s"; }
  Extents extents(const Shape& shape) const override;
  double work(const Shape& shape) const override { return 2.0 * shape[0] * shape[1] * shape[2]; }
  std::vector<Shape> ragged_shapes() const override;
  std::vector<Shape> large_ragged_shapes() const override;
  Verdict check(const Operands& on_host) const override;

  virtual bool column_major() const { return false; }
  // This function returns a plain C = A·B for the same steps, with a check that suits any inputs.
  // It returns null if the steps cannot compute that.
  virtual std::unique_ptr<Gemm> for_any_inputs() const {
    return std::make_unique<Gemm>(Rounding::kWorstCase);
  }

 protected:
  static Product product_of(const Operands& on_host);

  Rounding rounding_;
};

}  // namespace course
