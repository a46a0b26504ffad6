// C = A·Bᵀ in BF16, with all three in row-major order.

#include "04_column_major/problems/gemm_bf16.hpp"

#include "04_column_major/shared/requirements.hpp"
#include "common/grader/kind.hpp"

using namespace course;

COURSE_KIND(gemm_bf16) {
  return {
      .signature = COURSE_SIGNATURE(GemmBf16::bind, const __nv_bfloat16* a, const __nv_bfloat16* b,
                                    __nv_bfloat16* c, int m, int n, int k, void* workspace),
      .problems = {std::make_shared<GemmBf16>()},
      .sizes = {.budget = cube(64), .timed_on_gpu = cube(2048)},
      .workspace = Gemm::bind_workspace(GemmBf16::padded_bytes),
      .needs = {has_mma()}};
}
