#pragma once

// These functions compute a convolution, and the two gradients that training needs, on the GPU and
// on the CPU.
//
//   out[n][k][p][q] = bias[k] + Σ filters[k][c][r][s] · in[n][c][y][x]
//   where y = p·stride_h + r·dilation_h − pad_h, and x = q·stride_w + s·dilation_w − pad_w
//
// A gradient has the shape and the layout of its tensor, and is overwritten, not added to. `bias`
// may be null. Every call throws BadArgument for a bad argument, and gives the same bits when it is
// repeated.

#include <course/conv_shape.hpp>
#include <course/gemm.hpp>

namespace course {

struct ConvOptions {
  ConvShape shape;
  Layout layout = Layout::kNchw;
  GpuTuning tuning = {};
  Math math = Math::kFp32;  // This is for the GPU. The CPU always works in FP32.
};

// These run on the GPU. They only launch kernels, so they can be captured in a graph.

std::size_t conv_workspace_bytes(const ConvOptions& options, ConvPass pass = ConvPass::kForward);

// This is an implicit GEMM, which never stores the lowered matrix.
void convolve(const ConvOptions& options, const float* in, const float* filters, const float* bias,
              float* out, Workspace workspace, cudaStream_t stream = nullptr);

// This is usually a convolution with the flipped filters. With few channels, it takes direct sums,
// or a GEMM and col2im.
void conv_input_gradient(const ConvOptions& options, const float* out_gradient,
                         const float* filters, float* in_gradient, Workspace workspace,
                         cudaStream_t stream = nullptr);

// This is an implicit GEMM whose K runs over the patches.
void conv_filter_gradient(const ConvOptions& options, const float* out_gradient, const float* in,
                          float* filter_gradient, Workspace workspace,
                          cudaStream_t stream = nullptr);

// These run on all the CPU's cores. Each thread lowers a few hundred patches at a time.

std::size_t cpu_conv_workspace_bytes(const ConvOptions& options,
                                     ConvPass pass = ConvPass::kForward);

void cpu_convolve(const ConvOptions& options, const float* in, const float* filters,
                  const float* bias, float* out, Workspace workspace);
void cpu_conv_input_gradient(const ConvOptions& options, const float* out_gradient,
                             const float* filters, float* in_gradient, Workspace workspace);
void cpu_conv_filter_gradient(const ConvOptions& options, const float* out_gradient,
                              const float* in, float* filter_gradient, Workspace workspace);

}  // namespace course
