// Convolution in NHWC with a bias, then ReLU and 2×2 max pooling, with no workspace.

#include "06_im2col_conv/shared/convolution_kind.hpp"

using namespace course;

COURSE_KIND(pooled) {
  Kind kind = convolution_kind(Layout::kNhwc, no_workspace);
  kind.problems = {std::make_shared<PooledConvolution>()};
  kind.sizes.timed_on_gpu = kind.problems.front()->parse_size("cv7");
  return kind;
}
