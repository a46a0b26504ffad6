#pragma once

// When a convolution's result is wrong, these functions show its tensors as one matrix for each
// channel.

#include "common/harness/array_shape.hpp"
#include "common/operations/convolution/reference.hpp"

namespace course {

// The axes are n, c, y and x, in the layout's order.
ArrayShape shape_of_pictures(std::string name, const ConvShape& z, Layout layout);

// The axes are n, k, p and q, in the layout's order.
ArrayShape shape_of_output(const Convolved& convolved);

// This function returns excerpts of the inputs that make the given output: the first few channels
// of its patch and of its filter, and the bias.
std::vector<Excerpt> inputs_behind(const Convolved& convolved, Coordinates output);

}  // namespace course
