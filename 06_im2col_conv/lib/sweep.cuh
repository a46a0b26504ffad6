#pragma once

// A sweep's two ends: its input as an operand, and epilogues that add the bias and store its
// output.

#include "06_im2col_conv/lib/passes.hpp"
#include "06_im2col_conv/lib/patches.cuh"

namespace course::conv {

struct Output {
  Output(const Sweep& sweep, float* out, const float* bias)
      : out(out), bias(bias), strides(sweep.out), by_p(sweep.p), by_q(sweep.q) {}

  __device__ float* place(unsigned patch, int channel) const {
    const unsigned q = by_q.take_from(patch), p = by_p.take_from(patch);
    return out +
           (patch * strides.outer + p * strides.row + q * strides.col + channel * strides.channel);
  }

  float* out;
  const float* bias;
  Strides strides;
  Divisor by_p, by_q;
};

// For a product of patches by filters. In NHWC, its four sums are neighbours.
struct IntoPixels : Output {
  IntoPixels(const Sweep& sweep, float* out, const float* bias)
      : Output(sweep, out, bias),
        k(sweep.options.shape.k),
        wide(sweep.options.layout == Layout::kNhwc &&
             gemm::Matrices<float>{out, k}.rows_are_aligned()) {}

  __device__ float4* plain_row(int /*product*/, int patch) const {
    return wide && !bias ? reinterpret_cast<float4*>(place(patch, 0)) : nullptr;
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

// For a product of filters by patches. In NCHW, its row is one channel of every picture.
struct IntoPlanes : Output {
  IntoPlanes(const Sweep& sweep, float* out, const float* bias)
      : Output(sweep, out, bias),
        patches(sweep.patches()),
        wide(strides.col == 1 && strides.row == sweep.q && strides.channel % 4 == 0 &&
             gemm::Matrices<float>{out, sweep.p * sweep.q}.rows_are_aligned()) {}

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

inline Patches<Corners, Taps> patches_of(const Sweep& sweep, const float* in) {
  const ConvShape& z = sweep.options.shape;
  const bool padded = z.pad_h > 0 || z.pad_w > 0 ||
                      (sweep.p - 1LL) * z.stride_h + z.span_h() - z.pad_h > z.h ||
                      (sweep.q - 1LL) * z.stride_w + z.span_w() - z.pad_w > z.w;
  const Layout layout = sweep.options.layout;
  return {z, layout, in, Corners(z, layout, sweep.p, sweep.q), padded};
}

}  // namespace course::conv
