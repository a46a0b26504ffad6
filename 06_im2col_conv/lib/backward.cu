// With the output as a matrix Y of patches by filters, the lowered input as L and the filters as F,
// the forward pass is Y = L·Fᵀ. So the gradients are two more GEMMs: dF = dYᵀ·L, and dL = dY·F.

#include <course/transpose.hpp>

#include "04_column_major/shared/main_loop.cuh"
#include "06_im2col_conv/lib/passes.hpp"
#include "06_im2col_conv/lib/patches.cuh"

namespace course {
namespace {

using namespace conv;

// col2im: each input value was copied into several patches, so its gradient is the sum of theirs.
// A thread gathers the terms of one value, which needs no atomics and always rounds the same.
template <bool kDilated>
__global__ void col2im(const float* lowered, float* in_gradient, ConvShape z, int p, int q,
                       Strides in, Strides filter) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= z.n * in.outer) return;
  const int n = index / in.outer, c = index / in.channel % z.c;
  const int y = index / in.row % z.h + z.pad_h, x = index / in.col % z.w + z.pad_w;

  // The patches that cover (y, x). A dilated one may have a gap there.
  const int top = y < z.span_h() ? 0 : (y - z.span_h()) / z.stride_h + 1;
  const int left = x < z.span_w() ? 0 : (x - z.span_w()) / z.stride_w + 1;
  const int bottom = min(p - 1, y / z.stride_h), right = min(q - 1, x / z.stride_w);
  const int dilation_h = kDilated ? z.dilation_h : 1, dilation_w = kDilated ? z.dilation_w : 1;
  float sum = 0;
  for (int i = top; i <= bottom; ++i) {
    for (int j = left; j <= right; ++j) {
      const int down = y - i * z.stride_h, across = x - j * z.stride_w;
      if (down % dilation_h != 0 || across % dilation_w != 0) continue;
      const int tap =
          c * filter.channel + down / dilation_h * filter.row + across / dilation_w * filter.col;
      sum += lowered[std::size_t((n * p + i) * q + j) * filter.outer + tap];
    }
  }
  in_gradient[index] = sum;
}

// How a backward pass divides its workspace: dY as a matrix, if it has to be transposed into one;
// then dL, if it is needed; then whatever the GEMM needs.
struct Backward {
  Backward(const ConvOptions& options, ConvPass pass) : options(options), z(options.shape) {
    require_valid(z);
    const auto floats = [&](int per_patch) {
      return (std::size_t{1} * z.patches() * per_patch + 3) / 4 * 4;
    };
    lowered_at = options.layout == Layout::kNchw ? floats(z.k) : 0;
    const bool of_input = pass == ConvPass::kInputGradient;
    gemm_at = lowered_at + (of_input ? floats(z.taps()) : 0);
    gemm_bytes = of_input ? sgemm_workspace_bytes(input_product(), options.tuning)
                          : filter_plan().workspace_bytes();
  }

  GemmOptions input_product() const { return {.m = z.patches(), .n = z.taps(), .k = z.k}; }
  gemm::Plan filter_plan() const {
    return gemm::make_plan(z.k, z.taps(), z.patches(), 1, options.tuning);
  }
  std::size_t bytes() const { return gemm_at * sizeof(float) + gemm_bytes; }

  const float* as_matrix(const float* out_gradient, float* space, cudaStream_t stream) const {
    if (options.layout == Layout::kNhwc) return out_gradient;
    transpose({.rows = z.k, .cols = z.p() * z.q(), .batch = z.n}, out_gradient, space, stream);
    return space;
  }

  const ConvOptions& options;
  const ConvShape& z;
  std::size_t lowered_at, gemm_at, gemm_bytes;
};

}  // namespace

std::size_t conv_workspace_bytes(const ConvOptions& options, ConvPass pass) {
  return pass == ConvPass::kForward ? forward_workspace_bytes(options)
                                    : Backward(options, pass).bytes();
}

void conv_input_gradient(const ConvOptions& options, const float* out_gradient,
                         const float* filters, float* in_gradient, Workspace workspace,
                         cudaStream_t stream) {
  const Backward pass(options, ConvPass::kInputGradient);
  require_call({{"out_gradient", out_gradient}, {"filters", filters}, {"in_gradient", in_gradient}},
               workspace, pass.bytes());
  const ConvShape& z = options.shape;
  auto* space = static_cast<float*>(workspace.data);
  float* lowered = space + pass.lowered_at;
  sgemm(pass.input_product(), pass.as_matrix(out_gradient, space, stream), filters, lowered,
        {space + pass.gemm_at, pass.gemm_bytes}, stream, options.tuning);

  const Strides in(options.layout, z.c, z.h, z.w), filter(options.layout, z.c, z.r, z.s);
  auto* const kernel = z.is_dilated() ? col2im<true> : col2im<false>;
  kernel<<<(z.n * in.outer + 255) / 256, 256, 0, stream>>>(lowered, in_gradient, z, z.p(), z.q(),
                                                           in, filter);
  check_launch("launching col2im");
}

void conv_filter_gradient(const ConvOptions& options, const float* out_gradient, const float* in,
                          float* filter_gradient, Workspace workspace, cudaStream_t stream) {
  const Backward pass(options, ConvPass::kFilterGradient);
  require_call({{"out_gradient", out_gradient}, {"in", in}, {"filter_gradient", filter_gradient}},
               workspace, pass.bytes());
  const ConvShape& z = options.shape;
  auto* space = static_cast<float*>(workspace.data);
  const gemm::LinesAreColumns gradient({pass.as_matrix(out_gradient, space, stream), z.k}, z.k);
  gemm::launch(pass.filter_plan(), gradient, Patches<Taps, Corners>(z, options.layout, in),
               gemm::PlusBias(filter_gradient, z.taps(), nullptr), space + pass.gemm_at, stream);
}

}  // namespace course
