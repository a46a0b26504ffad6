#pragma once

// Every method of convolution has to pass these tests.

#include <course/conv_shape.hpp>

#include "common/harness/step.hpp"
#include "common/testing/testing.hpp"

namespace course::testing {

// Returns random sizes, strides and padding, with sides up to about `largest`.
ConvShape random_convolution(std::uint64_t seed, int largest, bool dilated = false);

struct Methods {
  std::vector<std::vector<Step>> nchw = {}, nhwc = {};
};

// These two test each of the methods' steps that is not a baseline.
void check_worked_convolution(const Methods& methods);
void check_onnx_convolutions(const Methods& methods);
void check_random_convolutions(const Methods& methods);  // This tries a bias too.

// A chapter's program takes .npy files, and refuses bad ones.
void check_own_tensors(const std::string& chapter);

}  // namespace course::testing
