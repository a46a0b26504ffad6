#pragma once

// What the library's files share.

#include <course/convolution.hpp>
#include <functional>

#include "01_cpu_gemm/shared/gemm_call.hpp"
#include "04_column_major/shared/schedule.hpp"
#include "06_im2col_conv/lib/strides.hpp"

namespace course::conv {

// The forward pass, in the more general form that the input gradient needs. It has any number of
// patches from the top left on, so the padding may differ at the two ends, or be negative. And the
// pixels of its output may lie apart.
struct ForwardPass {
  explicit ForwardPass(const ConvOptions& options);
  ForwardPass(const ConvOptions& options, int p, int q, const Strides& out);

  int patches() const { return options.shape.n * p * q; }
  std::size_t workspace_bytes() const;
  void launch(const float* in, const float* filters, const float* bias, float* first_out,
              void* workspace, cudaStream_t stream) const;

  ConvOptions options;
  int p, q;
  Strides out;
  gemm::Plan plan;                           // For the main loop,
  std::optional<hopper::Schedule> schedule;  // unless Hopper's gathering loop should be faster.
};

// Finds a pass's filters within others that have not been flipped.
struct FlippedView {
  int first;          // The pass's first tap, which is the last of those that it has.
  Strides backwards;  // With filters and channels changing places, and negative steps for the taps.
};

// A gradient, planned for one set of options. `other` is the filters for the input's gradient, and
// the input for the filters'.
struct PlannedGradient {
  std::size_t workspace_bytes;
  std::function<void(const float* out_gradient, const float* other, float* gradient, float* space,
                     cudaStream_t stream)>
      launch;
};

// Whether a lane can load four channels of a pixel at once.
inline bool has_channels_in_fours(const ConvOptions& options) {
  return options.layout == Layout::kNhwc && options.shape.c % 4 == 0;
}

// Whether the input as it lies is its own lowered matrix, so that each pass is a plain GEMM.
inline bool is_pointwise(const ConvOptions& options) {
  const ConvShape& z = options.shape;
  return options.layout == Layout::kNhwc && z.r * z.s == 1 && z.stride_h == 1 && z.stride_w == 1 &&
         z.pad_h == 0 && z.pad_w == 0;
}

// Both gradients may want dY as a matrix of patches by filters. In NCHW it has to be transposed
// into one, at the start of the workspace.
struct GradientMatrix {
  const ConvOptions& options;

  std::size_t floats() const;  // Of the workspace.
  const float* from(const float* out_gradient, float* space, cudaStream_t stream) const;
};

inline std::size_t in_fours(std::size_t floats) { return (floats + 3) / 4 * 4; }

// The three ways to the input gradient. Each has a file of its own. A plan refers to its options.
bool suits_strips(const ConvShape& z);
PlannedGradient by_strips(const ConvOptions& options);

bool suits_flipping(const ConvOptions& options);
PlannedGradient by_flipping(const ConvOptions& options);

PlannedGradient by_col2im(const ConvOptions& options);

PlannedGradient plan_filter_gradient(const ConvOptions& options);

// The checks that every call starts with.
struct Named {
  const char* name;
  const float* tensor;
};
inline void require_call(std::initializer_list<Named> tensors, const Workspace& workspace,
                         std::size_t needed) {
  for (const Named& named : tensors) require_aligned(named.name, named.tensor);
  require_workspace(workspace, needed);
}

}  // namespace course::conv
