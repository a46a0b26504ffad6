#pragma once

#include <cuda_bf16.h>

#include "common/operations/gemm/problem.hpp"

namespace course {

// C = A·Bᵀ, where A is m×k, B is n×k, and all three are row-major and in BF16. The library
// also takes A·B, where B is k×n.
class GemmBf16 : public Gemm {
 public:
  using Function = void(const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* c, int m,
                        int n, int k, void* workspace);
  static Call bind(std::function<Function> function);

  explicit GemmBf16(bool transposes_b = true) : transposes_b_(transposes_b) {}

  static const GemmBf16& of(const Operands& x) { return dynamic_cast<const GemmBf16&>(*x.problem); }
  bool transposes_b() const { return transposes_b_; }

  // What the steps are given: room for A and B with each row filled up to 16 bytes, if they are
  // not.
  static std::size_t padded_bytes(int m, int n, int k);

  Extents extents(const Shape& shape) const override;
  Verdict check(const Operands& on_host) const override;
  std::unique_ptr<Gemm> for_any_inputs() const override { return nullptr; }

 private:
  bool transposes_b_;
};

Step cublas_bf16();

}  // namespace course
