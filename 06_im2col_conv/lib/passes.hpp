#pragma once

// The library's files use these declarations to call one another.

#include <course/convolution.hpp>

#include "01_cpu_gemm/shared/gemm_call.hpp"
#include "04_column_major/shared/schedule.hpp"
#include "06_im2col_conv/lib/strides.hpp"

namespace course::conv {

// This is the forward pass, in the more general form that the input's gradient needs. It has any
// number of patches, from the top left on. So the padding may differ at the two ends, or be
// negative. The pixels of its output may also lie apart.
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
  gemm::Plan plan;                           // The main loop runs this plan,
  std::optional<hopper::Schedule> schedule;  // unless Hopper's gathering loop should be faster.
};

// A FlippedView finds a pass's flipped filters inside the original ones, with no copy.
struct FlippedView {
  int first;  // This is the offset of the pass's first tap, which is the last in the original.
  Strides backwards;  // These exchange filters and channels, and step backwards through the taps.
};

// A GradientCall has the arguments of a call for either gradient. For the input's gradient, `other`
// is the filters. For the filters' gradient, it is the input. An empty call asks only for the size
// of the workspace.
struct GradientCall {
  const float *out_gradient = nullptr, *other = nullptr;
  float* gradient = nullptr;
  Workspace workspace = {};
  cudaStream_t stream = nullptr;

  // Each method plans its work once, and ends with this. It launches that work unless the call is
  // empty, and returns `workspace_bytes`.
  template <class Launch>
  std::size_t carry_out(std::size_t workspace_bytes, Launch launch) const {
    if (gradient) {
      require_workspace(workspace, workspace_bytes);
      launch(out_gradient, other, gradient, static_cast<float*>(workspace.data), stream);
    }
    return workspace_bytes;
  }
};

// Returns whether a lane can load four channels of a pixel at once.
inline bool has_channels_in_fours(const ConvOptions& options) {
  return options.layout == Layout::kNhwc && options.shape.c % 4 == 0;
}

// Returns whether the input is already its own lowered matrix, so that each pass is a plain GEMM.
inline bool is_pointwise(const ConvOptions& options) {
  const ConvShape& z = options.shape;
  return options.layout == Layout::kNhwc && z.r * z.s == 1 && z.stride_h == 1 && z.stride_w == 1 &&
         z.pad_h == 0 && z.pad_w == 0;
}

// Both gradients may need dY, the output's gradient, with a row for each patch and a column for
// each filter. In NCHW, dY has to be transposed into that form, at the start of the workspace.
struct GradientMatrix {
  const ConvOptions& options;

  std::size_t floats() const;  // It takes this much of the workspace.
  const float* from(const float* out_gradient, float* space, cudaStream_t stream) const;
};

inline std::size_t in_fours(std::size_t floats) { return (floats + 3) / 4 * 4; }

// There are three ways to the input's gradient, in few_channels.cu, flipping.cu and col2im.cu. Each
// returns the size of its workspace.
bool suits_strips(const ConvShape& z);
std::size_t by_strips(const ConvOptions& options, const GradientCall& call);

bool suits_flipping(const ConvOptions& options);
std::size_t by_flipping(const ConvOptions& options, const GradientCall& call);

std::size_t by_col2im(const ConvOptions& options, const GradientCall& call);

std::size_t filter_gradient(const ConvOptions& options, const GradientCall& call);

}  // namespace course::conv
