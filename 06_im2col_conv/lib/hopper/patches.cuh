#pragma once

// On Hopper's tensor cores, an implicit GEMM is chapter 04's gathering loop with Patches as its A.
// Chapter 04's lib/hopper/operands.cuh explains what the loop needs from an operand.
//
// The patches never enter shared memory. Each lane gathers its own fragments from the input, and
// loads several channels at once where the layout allows it.

#include <numeric>

#include "04_column_major/shared/gathering_loop.cuh"
#include "06_im2col_conv/lib/hopper/hopper.hpp"
#include "06_im2col_conv/lib/patches.cuh"

namespace course::hopper {

// Returns the length of the tensor's *runs*, which are entries that lie side by side in memory. In
// NHWC, the channels of a pixel do so, and so do those of a filter at one row and column. For
// example, 96 channels give runs of 32.
inline int run_of_channels(Layout layout, const float* tensor, int channels) {
  const bool aligned = gemm::Matrices<const float>{tensor, channels}.rows_are_aligned();
  return layout == Layout::kNhwc && aligned ? std::gcd(channels, kLongestRun) : 1;
}

}  // namespace course::hopper
