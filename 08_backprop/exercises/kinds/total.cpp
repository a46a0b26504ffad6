// The sum of a vector.

#include "08_backprop/problems/sums.hpp"
#include "common/grader/kind.hpp"

using namespace course;

COURSE_KIND(total) {
  return {.signature = COURSE_SIGNATURE(Sums::bind, const float* in, float* total, int n),
          .problems = {std::make_shared<Sums>()},
          .sizes = {.budget = {65'536}, .timed_on_cpu = {1 << 25}}};
}
