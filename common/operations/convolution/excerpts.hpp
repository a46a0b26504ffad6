#pragma once

// How a convolution's tensors are shown when a result is wrong: as one matrix for each channel.

#include "common/harness/array_shape.hpp"
#include "common/operations/convolution/reference.hpp"

namespace course {

// The axes are n, c, y and x, in the layout's order.
ArrayShape shape_of_pictures(std::string name, const ConvShape& z, Layout layout);

// The axes are n, k, p and q, in the layout's order.
ArrayShape shape_of_output(const Convolved& convolved);

// These are the first few channels of the patch and of the filter that make this output, and the
// bias.
std::vector<Excerpt> inputs_behind(const Convolved& convolved, Coordinates output);

}  // namespace course
