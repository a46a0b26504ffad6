// c = a + b

#include "02_naive_gpu/problems/vectors.hpp"
#include "common/grader/kind.hpp"

using namespace course;

COURSE_KIND(vector_sum) {
  return {.signature =
              COURSE_SIGNATURE(VectorSum::bind, const float* a, const float* b, float* c, int n),
          .problems = {std::make_shared<VectorSum>()},
          .sizes = {.budget = {300'000}, .timed_on_cpu = {1 << 25}}};
}
