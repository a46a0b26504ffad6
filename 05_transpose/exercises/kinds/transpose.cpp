// The transpose of a matrix of floats.

#include "05_transpose/problems/transposed_picture.hpp"
#include "common/grader/kind.hpp"
#include "common/operations/transpose/baselines.hpp"
#include "common/operations/transpose/problem.hpp"

using namespace course;

namespace {

// The libraries' transposes multiply by 1 and add 0, so only answers are held to every bit.
struct OfAnyValues final : Transpose {
  Extents extents(const Shape& shape) const override {
    Extents extents = Transpose::extents(shape);
    extents.inputs[0].fill = with_extreme_values;
    return extents;
  }
};

}  // namespace

COURSE_KIND(transpose) {
  return {
      .signature =
          COURSE_SIGNATURE(Transpose::bind, const float* in, float* out, int rows, int cols),
      .problems = {std::make_shared<OfAnyValues>()},
      .sizes = {.budget = {256, 256}, .timed_on_cpu = {2048, 2048}, .timed_on_gpu = {8192, 8192}},
      .on_picture = transposed,
      .library = cublas_transpose(),
      .picture_suffix = "transposed"};
}
