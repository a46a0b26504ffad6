#pragma once

// Convolution in the split modes, with wgmma. This folder is compiled for sm_90a alone.

#include "04_column_major/shared/schedule.hpp"
#include "06_im2col_conv/lib/passes.hpp"

namespace course::hopper {

// The schedule is of patches by filters.
void sweep(const Schedule& schedule, const conv::Sweep& sweep, const float* in,
           const float* filters, const float* bias, float* out, void* workspace,
           cudaStream_t stream);

// The schedule is of taps by filters, and `out_gradient` is a matrix of patches by filters.
void filter_gradient(const Schedule& schedule, const ConvOptions& options,
                     const float* out_gradient, const float* in, float* gradient, void* workspace,
                     cudaStream_t stream);

}  // namespace course::hopper
