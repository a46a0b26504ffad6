// This file makes the baseline steps that multiply matrices with cuBLAS.

#include "common/device/cublas.hpp"

#include "common/operations/gemm/baselines.hpp"
#include "common/operations/gemm/problem.hpp"

namespace course {

// cuBLAS is column-major, so it sees our matrices transposed, and we ask for Cᵀ = BᵀAᵀ.
static Call product([[maybe_unused]] bool in_tf32) {
#ifndef COURSE_SIMULATED
  return [=](const Operands& x) {
    const float one = 1, zero = 0, *a = x.input<float>(0), *b = x.input<float>(1);
    const std::int64_t m = x.shape[0], n = x.shape[1], k = x.shape[2];
    if (in_tf32) check(cublasSetMathMode(cublas_handle(), CUBLAS_TF32_TENSOR_OP_MATH));
    check(batch_of(x.shape) == 1
              ? cublasSgemm(cublas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k,
                            &zero, x.result<float>(), n)
              : cublasSgemmStridedBatched(cublas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one,
                                          b, n, k * n, a, k, m * k, &zero, x.result<float>(), n,
                                          m * n, batch_of(x.shape)));
    if (in_tf32) check(cublasSetMathMode(cublas_handle(), CUBLAS_DEFAULT_MATH));
  };
#else
  return {};
#endif
}

Step cublas_gemm() {
  return {.name = "cublas",
          .role = kBaseline,
          .call = product(false),
          .idea = "NVIDIA's cublasSgemm, in strict FP32",
          .limits = {.huge = true},
          .needs = {real_gpu()}};
}

Step cublas_tf32() {
  return {.name = "cublas_tf32",
          .role = kBaseline,
          .call = product(true),
          .idea = "NVIDIA's cublasSgemm, in TF32",
          .limits = {.huge = true},
          .arithmetic = Arithmetic::kTf32,
          .needs = {real_gpu()}};
}

}  // namespace course
