// The softmax of each row, for rows of any length.

#include "08_backprop/problems/softmax.hpp"
#include "common/grader/kind.hpp"

using namespace course;

COURSE_KIND(row_softmax) {
  using Scores = Softmax::Scores;
  return {.signature =
              COURSE_SIGNATURE(Softmax::bind, const float* scores, float* out, int rows, int cols),
          .problems = each_of<Softmax>(
              std::vector{Scores::kModerate, Scores::kHuge, Scores::kVeryNegative}),
          .sizes = {.budget = {32, 1024}, .timed_on_cpu = {8192, 4096}},
          .library = cudnn_softmax()};
}
