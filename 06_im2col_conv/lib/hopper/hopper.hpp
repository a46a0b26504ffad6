#pragma once

// These functions run a convolution in the split modes, with wgmma. This folder is compiled for
// sm_90a alone.

#include "06_im2col_conv/lib/passes.hpp"

namespace course::hopper {

// These two need pass.schedule to have a value.
void forward(const conv::ForwardPass& pass, const float* in, const float* filters,
             const float* bias, float* out, void* workspace, cudaStream_t stream);
void forward_flipped(const conv::ForwardPass& pass, const float* in, const float* filters,
                     const conv::FlippedView& view, float* out, void* workspace,
                     cudaStream_t stream);

// The schedule must be for a product of taps by filters. `out_gradient` has a row for each patch,
// and a column for each filter.
void filter_gradient(const Schedule& schedule, const ConvOptions& options,
                     const float* out_gradient, const float* in, float* gradient, void* workspace,
                     cudaStream_t stream);

}  // namespace course::hopper
