// C = A·B in row-major order, at FP32's accuracy but on tensor cores.

#include "04_column_major/shared/requirements.hpp"
#include "common/grader/kind.hpp"
#include "common/operations/gemm/problem.hpp"

using namespace course;

namespace {

// Only a long sum shows whether it is kept outside the tensor core.
struct WithLongSums final : Gemm {
  std::vector<Shape> ragged_shapes() const override {
    std::vector<Shape> shapes = Gemm::ragged_shapes();
    shapes.push_back({16, 16, 4096});
    return shapes;
  }
};

}  // namespace

COURSE_KIND(gemm_split) {
  return {.signature = COURSE_SIGNATURE(Gemm::bind, const float* a, const float* b, float* c, int m,
                                        int n, int k),
          .problems = {std::make_shared<WithLongSums>()},
          .sizes = {.budget = cube(64), .timed_on_gpu = cube(2048)},
          .arithmetic = Arithmetic::kSplit,
          .needs = {has_mma()}};
}
