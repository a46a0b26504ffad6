#pragma once

#include <course/conv_shape.hpp>

#include "common/harness/step.hpp"

namespace course {

// For NHWC operands. It searches for the fastest strict-FP32 algorithm in either layout, and is not
// charged for changing the layout.
Step cudnn_convolution(ConvPass pass = ConvPass::kForward);

}  // namespace course
