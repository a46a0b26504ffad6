// The sum of each column of a row-major matrix.

#include "08_backprop/problems/sums.hpp"
#include "common/grader/kind.hpp"

using namespace course;

COURSE_KIND(column_sums) {
  return {.signature = COURSE_SIGNATURE(Sums::bind_columns, const float* in, float* sums, int rows,
                                        int cols),
          .problems = {std::make_shared<Sums>(true)},
          .sizes = {.budget = {4096, 32}, .timed_on_cpu = {1 << 20, 32}}};
}
