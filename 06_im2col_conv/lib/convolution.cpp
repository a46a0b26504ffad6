// This file checks the arguments of a call on the GPU, and chooses its method.

#include <course/transpose.hpp>

#include "06_im2col_conv/lib/passes.hpp"

namespace course {

using namespace conv;

std::size_t GradientMatrix::floats() const {
  const ConvShape& z = options.shape;
  return options.layout == Layout::kNchw ? in_fours(std::size_t{1} * z.patches() * z.k) : 0;
}

const float* GradientMatrix::from(const float* out_gradient, float* space,
                                  cudaStream_t stream) const {
  if (options.layout == Layout::kNhwc) return out_gradient;
  const ConvShape& z = options.shape;
  transpose({.rows = z.k, .cols = z.p() * z.q(), .batch = z.n}, out_gradient, space, stream);
  return space;
}

namespace {

struct NamedTensor {
  const char* name;
  const float* data;
};

void require_tensors(std::initializer_list<NamedTensor> tensors) {
  for (const NamedTensor& tensor : tensors) require_aligned(tensor.name, tensor.data);
}

std::size_t input_gradient(const ConvOptions& options, const GradientCall& call) {
  if (!is_pointwise(options)) {
    if (suits_strips(options.shape)) return by_strips(options, call);
    if (suits_flipping(options)) return by_flipping(options, call);
  }
  return by_col2im(options, call);
}

}  // namespace

std::size_t conv_workspace_bytes(const ConvOptions& options, ConvPass pass) {
  require_valid(options.shape);
  if (pass == ConvPass::kForward) return ForwardPass(options).workspace_bytes();
  if (pass == ConvPass::kFilterGradient) return filter_gradient(options, {});
  return input_gradient(options, {});
}

void convolve(const ConvOptions& options, const float* in, const float* filters, const float* bias,
              float* out, Workspace workspace, cudaStream_t stream) {
  require_valid(options.shape);
  const ForwardPass pass(options);
  require_tensors({{"in", in}, {"filters", filters}, {"out", out}});
  require_workspace(workspace, pass.workspace_bytes());
  pass.launch(in, filters, bias, out, workspace.data, stream);
}

void conv_input_gradient(const ConvOptions& options, const float* out_gradient,
                         const float* filters, float* in_gradient, Workspace workspace,
                         cudaStream_t stream) {
  require_valid(options.shape);
  require_tensors(
      {{"out_gradient", out_gradient}, {"filters", filters}, {"in_gradient", in_gradient}});
  input_gradient(options, {out_gradient, filters, in_gradient, workspace, stream});
}

void conv_filter_gradient(const ConvOptions& options, const float* out_gradient, const float* in,
                          float* filter_gradient, Workspace workspace, cudaStream_t stream) {
  require_valid(options.shape);
  require_tensors(
      {{"out_gradient", out_gradient}, {"in", in}, {"filter_gradient", filter_gradient}});
  conv::filter_gradient(options, {out_gradient, in, filter_gradient, workspace, stream});
}

}  // namespace course
