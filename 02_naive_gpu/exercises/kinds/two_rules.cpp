// One rule for a vector's even elements, and another for the odd.

#include "02_naive_gpu/problems/vectors.hpp"
#include "common/grader/kind.hpp"

using namespace course;

COURSE_KIND(two_rules) {
  return {.signature = COURSE_SIGNATURE(TwoRules::bind, const float* in, float* out, int n),
          .problems = {std::make_shared<TwoRules>()},
          .sizes = {.budget = {4096}, .timed_on_cpu = {1 << 22}}};
}
