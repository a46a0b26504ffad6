#pragma once

#include <course/conv_shape.hpp>

namespace course::conv {

// Strides says how many floats apart neighbours are in a tensor, along each index. `outer` leads to
// the next picture, or to the next filter.
struct Strides {
  COURSE_ANYWHERE Strides(Layout layout, int c, int h, int w)
      : outer(c * h * w),
        channel(layout == Layout::kNchw ? h * w : 1),
        col(layout == Layout::kNchw ? 1 : c),
        row(w * col) {}

  int outer, channel, col, row;
};

}  // namespace course::conv
