#pragma once

// What the library's files share.

#include <course/convolution.hpp>

#include "01_cpu_gemm/shared/gemm_call.hpp"
#include "06_im2col_conv/lib/strides.hpp"

namespace course::conv {

// The forward pass, in the more general form that the input gradient needs. It has any number of
// patches from the top left on, so the padding may differ at the two ends, or be negative. And the
// pixels of its output may lie apart.
struct Sweep {
  explicit Sweep(const ConvOptions& options)
      : options(options),
        p(options.shape.p()),
        q(options.shape.q()),
        out(options.layout, options.shape.k, p, q) {}
  Sweep(const ConvOptions& options, int p, int q, const Strides& out)
      : options(options), p(p), q(q), out(out) {}

  int patches() const { return options.shape.n * p * q; }
  std::size_t workspace_bytes() const;
  void launch(const float* in, const float* filters, const float* bias, float* first_out,
              void* workspace, cudaStream_t stream) const;

  ConvOptions options;
  int p, q;
  Strides out;
};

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

// The three ways to the input gradient. Each has a file of its own.
bool suits_strips(const ConvShape& z);
std::size_t strips_bytes(const ConvOptions& options);
void by_strips(const ConvOptions& options, const float* out_gradient, const float* filters,
               float* in_gradient, float* space, cudaStream_t stream);

bool suits_flipping(const ConvShape& z);
std::size_t flipping_bytes(const ConvOptions& options);
void by_flipping(const ConvOptions& options, const float* out_gradient, const float* filters,
                 float* in_gradient, float* space, cudaStream_t stream);

std::size_t col2im_bytes(const ConvOptions& options);
void by_col2im(const ConvOptions& options, const float* out_gradient, const float* filters,
               float* in_gradient, float* space, cudaStream_t stream);

std::size_t filter_gradient_bytes(const ConvOptions& options);
void filter_gradient(const ConvOptions& options, const float* out_gradient, const float* in,
                     float* gradient, float* space, cudaStream_t stream);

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
