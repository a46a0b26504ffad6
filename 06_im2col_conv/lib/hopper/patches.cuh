#pragma once

// The implicit GEMMs on Hopper's tensor cores are chapter 04's gathering loop, with Patches as its
// A.
//
// So the patches never enter shared memory. Each lane gathers its own fragments from the input,
// several channels to a load where the layout allows it.

#include <numeric>

#include "04_column_major/shared/gathering_loop.cuh"
#include "06_im2col_conv/lib/hopper/hopper.hpp"
#include "06_im2col_conv/lib/patches.cuh"

namespace course::hopper {

// In NHWC, the channels of a pixel are neighbours, and so are those of a filter's tap.
inline int run_of_channels(Layout layout, const float* tensor, int channels) {
  const bool aligned = gemm::Matrices<const float>{tensor, channels}.rows_are_aligned();
  return layout == Layout::kNhwc && aligned ? std::gcd(channels, kLongestRun) : 1;
}

}  // namespace course::hopper
