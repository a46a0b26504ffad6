#pragma once

// This file has both ends of a forward pass: its input as an operand, and the epilogues that add
// the bias and store its output.

#include "06_im2col_conv/lib/passes.hpp"
#include "06_im2col_conv/lib/patches.cuh"

namespace course::conv {

struct Output {
  Output(const ForwardPass& pass, float* out, const float* bias)
      : out(out), bias(bias), strides(pass.out), by_p(pass.p), by_q(pass.q) {}

  __device__ float* place(unsigned patch, int channel) const {
    const unsigned q = by_q.divmod(patch), p = by_p.divmod(patch);
    return out +
           (patch * strides.outer + p * strides.row + q * strides.col + channel * strides.channel);
  }

  float* out;
  const float* bias;
  Strides strides;
  Divisor by_p, by_q;
};

// This epilogue has a row for each patch, and a column for each filter. In NHWC, its four sums are
// neighbours.
struct IntoPixels : Output {
  IntoPixels(const ForwardPass& pass, float* out, const float* bias)
      : Output(pass, out, bias),
        k(pass.options.shape.k),
        wide(pass.options.layout == Layout::kNhwc &&
             gemm::Matrices<float>{out, k}.rows_are_aligned()) {}

  __device__ gemm::OutputRow row(int /*product*/, int patch) const {
    return {place(patch, 0), strides.channel, wide, bias};
  }
  __device__ void operator()(int /*product*/, int patch, int channel, float4 sums) const {
    float values[4] = {sums.x, sums.y, sums.z, sums.w};
    float* first = place(patch, 0) + channel * strides.channel;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (bias && i < k - channel) values[i] += bias[channel + i];
    }
    if (wide) return gemm::store_four(first, values, 4, true);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i < k - channel) first[i * strides.channel] = values[i];
    }
  }

  int k;
  bool wide;
};

// This epilogue has a row for each filter, and a column for each patch. In NCHW, a row is one
// channel of every picture.
struct IntoPlanes : Output {
  IntoPlanes(const ForwardPass& pass, float* out, const float* bias)
      : Output(pass, out, bias),
        patches(pass.patches()),
        wide(strides.col == 1 && strides.row == pass.q && strides.channel % 4 == 0 &&
             gemm::Matrices<float>{out, pass.p * pass.q}.rows_are_aligned()) {}

  __device__ void operator()(int /*product*/, int channel, int patch, float4 sums) const {
    const float b = bias ? bias[channel] : 0;
    const float values[4] = {sums.x + b, sums.y + b, sums.z + b, sums.w + b};
    if (wide) return gemm::store_four(place(patch, channel), values, 4, true);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (patch + i < patches) *place(patch + i, channel) = values[i];
    }
  }

  int patches;
  bool wide;
};

inline Patches<Corners, Taps> patches_of(const ForwardPass& pass, const float* in) {
  const ConvShape& z = pass.options.shape;
  const bool padded = z.pad_h > 0 || z.pad_w > 0 ||
                      (pass.p - 1LL) * z.stride_h + z.span_h() - z.pad_h > z.h ||
                      (pass.q - 1LL) * z.stride_w + z.span_w() - z.pad_w > z.w;
  const Layout layout = pass.options.layout;
  return {z, layout, in, Corners(z, layout, pass.p, pass.q), padded};
}

}  // namespace course::conv
