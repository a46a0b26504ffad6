#pragma once

// An Example is a convolution whose values are given, and not random. Any step can compute it. The
// lessons' worked example and the user's own data both use this struct.

#include <course/conv_shape.hpp>
#include <span>
#include <string>
#include <vector>

#include "common/harness/step.hpp"

namespace course {

struct Example {
  ConvShape shape;
  // The layouts are NCHW and KCRS. The bias may be empty.
  std::vector<float> in, filters, bias = {};

  struct Result {
    std::vector<float> out;        // The layout is NCHW.
    std::vector<float> workspace;  // With `with_workspace`, this is what the step left there.
  };

  // This function converts the tensors to the step's layout, runs the step, and converts the output
  // back. It throws if the output is wrong.
  Result run(const Step& step, Layout layout, bool with_workspace = true) const;
};

// The worked example is the lessons' 5×5 picture with a 3×3 filter.
Example worked_example();

void print_matrix(const std::string& title, std::span<const float> values, int rows, int cols);

}  // namespace course
