#include "04_column_major/problems/gemm_bf16.hpp"

#include <bit>

#include "04_column_major/problems/strided_product.hpp"
#include "common/device/cublas.hpp"

namespace course {

using Bf16 = __nv_bfloat16;

Call GemmBf16::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    function(x.input<Bf16>(0), x.input<Bf16>(1), x.result<Bf16>(), x.shape[0], x.shape[1],
             x.shape[2], x.workspace);
  };
}

std::size_t GemmBf16::padded_bytes(int m, int n, int k) {
  return k % 8 == 0 ? 0 : (std::size_t{1} * m + n) * (k / 8 + 1) * 16;
}

Extents GemmBf16::extents(const Shape& shape) const {
  const std::uint64_t m = shape[0], n = shape[1], k = shape[2];
  return {{array_of<Bf16>(m * k), array_of<Bf16>(n * k)}, array_of<Bf16>(m * n)};
}

Verdict GemmBf16::check(const Operands& x) const {
  const auto as_floats = [](const void* data, std::int64_t count) {
    std::vector<float> values(count);
    for (std::int64_t i = 0; i < count; ++i) {
      const std::uint32_t bits = static_cast<const std::uint16_t*>(data)[i];
      values[i] = std::bit_cast<float>(bits == 0xFFFF ? ~0U : bits << 16);  // Poison stays poison.
    }
    return values;
  };
  const std::int64_t m = x.shape[0], n = x.shape[1], k = x.shape[2];
  const std::vector<float> a = as_floats(x.inputs[0], m * k), b = as_floats(x.inputs[1], n * k),
                           c = as_floats(x.output, m * n);
  Verdict verdict =
      check_strided_product({.a = {a.data(), k, 1},
                             .b = transposes_b_ ? Strided{b.data(), 1, k} : Strided{b.data(), n, 1},
                             .c = {c.data(), n, 1},
                             .m = m,
                             .n = n,
                             .k = k,
                             .arithmetic = Arithmetic::kBf16,
                             .coverage = x.coverage});
  if (std::optional<WrongOutput>& wrong = verdict.wrong_output) {  // It points into the floats.
    wrong->address = x.result<Bf16>() + (static_cast<const float*>(wrong->address) - c.data());
    wrong->bytes = sizeof(Bf16);
    if (transposes_b_) wrong->inputs.at(1).name = "B transposed";
  }
  return verdict;
}

Step cublas_bf16() {
  Step step{.name = "cublas_bf16",
            .role = kBaseline,
            .idea = "NVIDIA's cublasGemmEx, with sums in FP32",
            .limits = {.huge = true},
            .needs = {real_gpu()}};
#ifndef COURSE_SIMULATED
  // cuBLAS is column-major, so it sees our matrices transposed, and we ask for Cᵀ.
  step.call = [](const Operands& x) {
    const float one = 1, zero = 0;
    const std::int64_t m = x.shape[0], n = x.shape[1], k = x.shape[2];
    const bool transposes_b = GemmBf16::of(x).transposes_b();
    const cublasOperation_t op_b = transposes_b ? CUBLAS_OP_T : CUBLAS_OP_N;
    const int ldb = transposes_b ? k : n;
    const void *a = x.inputs[0], *b = x.inputs[1];
    constexpr cudaDataType kType = CUDA_R_16BF;
    check(cublasSetMathMode(cublas_handle(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    check(batch_of(x.shape) == 1
              ? cublasGemmEx(cublas_handle(), op_b, CUBLAS_OP_N, n, m, k, &one, b, kType, ldb, a,
                             kType, k, &zero, x.output, kType, n, CUBLAS_COMPUTE_32F,
                             CUBLAS_GEMM_DEFAULT)
              : cublasGemmStridedBatchedEx(cublas_handle(), op_b, CUBLAS_OP_N, n, m, k, &one, b,
                                           kType, ldb, k * n, a, kType, k, m * k, &zero, x.output,
                                           kType, n, m * n, batch_of(x.shape), CUBLAS_COMPUTE_32F,
                                           CUBLAS_GEMM_DEFAULT));
    check(cublasSetMathMode(cublas_handle(), CUBLAS_DEFAULT_MATH));
  };
#endif
  return step;
}

}  // namespace course
