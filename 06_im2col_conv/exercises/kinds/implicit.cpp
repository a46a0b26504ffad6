// Convolution in NHWC, with no workspace.

#include "06_im2col_conv/cudnn/baseline.hpp"
#include "06_im2col_conv/shared/convolution_kind.hpp"

using namespace course;

COURSE_KIND(implicit) {
  Kind kind = convolution_kind(Layout::kNhwc, no_workspace);
  kind.library = cudnn_convolution();
  return kind;
}
