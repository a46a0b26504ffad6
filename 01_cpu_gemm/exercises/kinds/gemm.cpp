// C = A·B, with all three in row-major order.

#include "common/grader/kind.hpp"
#include "common/operations/gemm/baselines.hpp"
#include "common/operations/gemm/problem.hpp"

using namespace course;

COURSE_KIND(gemm) {
  return {
      .signature = COURSE_SIGNATURE(Gemm::bind, const float* a, const float* b, float* c, int m,
                                    int n, int k),
      .problems = {std::make_shared<Gemm>()},
      .sizes = {.budget = cube(128), .timed_on_cpu = {64, 1024, 1024}, .timed_on_gpu = cube(2048)},
      .library = cublas_gemm()};
}
