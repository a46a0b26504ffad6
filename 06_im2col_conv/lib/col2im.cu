// This file finds the input's gradient through the lowered matrix. It is for the shapes that suit
// neither flipping.cu nor few_channels.cu, such as ten channels, or a large stride.
//
// Let Y be the output, with a row for each patch and a column for each filter. Let L be the lowered
// input, and F the filters. The forward pass is then Y = L·Fᵀ. So L's gradient is dL = dY·F, which
// is a GEMM with a column for each tap.

#include "06_im2col_conv/lib/passes.hpp"
#include "common/device/check.hpp"

namespace course::conv {
namespace {

// col2im: each input value was copied into several patches, so its gradient is the sum of theirs.
// A thread gathers the terms of one value, which needs no atomics and always rounds the same.
template <bool kDilated>
__global__ void col2im(const float* lowered, float* in_gradient, ConvShape z, int p, int q,
                       Strides in, Strides filter) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= z.n * in.outer) return;
  const int n = index / in.outer, c = index / in.channel % z.c;
  const int y = index / in.row % z.h + z.pad_h, x = index / in.col % z.w + z.pad_w;

  // These bound the patches that cover (y, x). A dilated patch may have a gap there.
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

void launch_col2im(const ConvOptions& options, const float* lowered, float* in_gradient,
                   cudaStream_t stream) {
  const ConvShape& z = options.shape;
  const Strides in(options.layout, z.c, z.h, z.w), filter(options.layout, z.c, z.r, z.s);
  auto* const kernel = z.is_dilated() ? col2im<true> : col2im<false>;
  kernel<<<(z.n * in.outer + 255) / 256, 256, 0, stream>>>(lowered, in_gradient, z, z.p(), z.q(),
                                                           in, filter);
  check_launch("launching col2im");
}

}  // namespace

std::size_t by_col2im(const ConvOptions& options, const GradientCall& call) {
  const ConvShape& z = options.shape;
  const GradientMatrix matrix{options};
  const GemmOptions product{.m = z.patches(), .n = z.taps(), .k = z.k, .math = options.math};
  const std::size_t for_product = sgemm_workspace_bytes(product, options.tuning);
  const bool lowers = !is_pointwise(options);
  const std::size_t lowered_floats = lowers ? in_fours(std::size_t{1} * z.patches() * z.taps()) : 0;

  const auto launch = [&](const float* out_gradient, const float* filters, float* in_gradient,
                          float* space, cudaStream_t stream) {
    float* const lowered = space + matrix.floats();
    sgemm(product, matrix.from(out_gradient, space, stream), filters,
          lowers ? lowered : in_gradient, {lowered + lowered_floats, for_product}, stream,
          options.tuning);
    if (lowers) launch_col2im(options, lowered, in_gradient, stream);
  };
  return call.carry_out((matrix.floats() + lowered_floats) * sizeof(float) + for_product, launch);
}

}  // namespace course::conv
