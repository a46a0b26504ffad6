// The input gradient with no lowered matrix: for inputs with enough channels to fill a tile's
// width.
//
// An input pixel meets each tap in one patch, and the later the tap, the earlier the patch. So its
// gradient is a convolution of dY with the filters flipped, and with C and K changing places.
//
// With a stride of 2, the even rows of the input meet only every other row of taps, and the odd
// rows the rest. Each such *phase* is a smaller convolution, which writes every other pixel.

#include <algorithm>
#include <numeric>

#include "06_im2col_conv/lib/passes.hpp"
#include "common/device/check.hpp"

namespace course::conv {
namespace {

// Down the picture, or across it. Phase i has the taps i, i + period, and so on.
struct Axis {
  Axis(int pixels, int taps, int stride, int pad, int dilation)
      : pixels(pixels),
        taps(taps),
        stride(stride),
        pad(pad),
        dilation(dilation),
        period(stride / std::gcd(stride, dilation)) {}

  int phases() const { return std::min(period, taps); }
  __host__ __device__ int taps_of(int phase) const { return (taps - 1 - phase) / period + 1; }
  __host__ __device__ int taps_before(int phase) const {
    return phase * (taps / period) + (phase < taps % period ? phase : taps % period);
  }
  __device__ int flipped(int tap) const { return (taps - 1 - tap) / period; }

  int first_pixel(int phase) const {
    const int rest = (phase * dilation - pad) % stride;
    return rest < 0 ? rest + stride : rest;
  }
  int pixels_of(int phase) const {
    return first_pixel(phase) < pixels ? (pixels - 1 - first_pixel(phase)) / stride + 1 : 0;
  }
  int dilation_of_phases() const { return dilation / (stride / period); }
  int pad_of(int phase) const {  // How far before dY's start the first pixel meets the last tap.
    const int last_tap = phase + (taps_of(phase) - 1) * period;
    return (last_tap * dilation - pad - first_pixel(phase)) / stride;
  }

  int pixels, taps, stride, pad, dilation, period;
};

struct Axes {
  explicit Axes(const ConvShape& z)
      : down(z.h, z.r, z.stride_h, z.pad_h, z.dilation_h),
        across(z.w, z.s, z.stride_w, z.pad_w, z.dilation_w) {}

  // The phases' filters lie one after another.
  __host__ __device__ int taps_before(int i, int j) const {
    return down.taps_before(i) * across.taps + down.taps_of(i) * across.taps_before(j);
  }

  Axis down, across;
};

constexpr int kSide = 32, kRowsAtOnce = 8;

// A block transposes a square of filters by channels, for one tap.
__global__ void flip(const float* filters, float* flipped, Axes axes, Layout layout, int k, int c) {
  __shared__ float square[kSide][kSide + 1];
  const int wide = (c - 1) / kSide + 1, tall = (k - 1) / kSide + 1, tap = blockIdx.x / wide / tall;
  const int left = blockIdx.x % wide * kSide, top = blockIdx.x / wide % tall * kSide;
  const int r = tap / axes.across.taps, s = tap % axes.across.taps;
  const int i = r % axes.down.period, j = s % axes.across.period;

  const Strides from(layout, c, axes.down.taps, axes.across.taps);
  const Strides to(layout, k, axes.down.taps_of(i), axes.across.taps_of(j));
  filters += r * from.row + s * from.col;
  flipped += axes.taps_before(i, j) * c * k + axes.down.flipped(r) * to.row +
             axes.across.flipped(s) * to.col;
  const int x = threadIdx.x;
#pragma unroll
  for (int pass = 0; pass < kSide; pass += kRowsAtOnce) {
    const int y = pass + threadIdx.y;
    if (top + y < k && left + x < c)
      square[y][x] = filters[(top + y) * from.outer + (left + x) * from.channel];
  }
  __syncthreads();  // Each thread goes on with values that others stored.
#pragma unroll
  for (int pass = 0; pass < kSide; pass += kRowsAtOnce) {
    const int y = pass + threadIdx.y;
    if (left + y < c && top + x < k)
      flipped[(left + y) * to.outer + (top + x) * to.channel] = square[x][y];
  }
}

struct Phase {
  Sweep sweep;
  int first_filter, first_out;  // In floats.
};

template <class Use>
void for_each_phase(const ConvOptions& options, Use use) {
  const ConvShape& z = options.shape;
  const Axes axes(z);
  const Axis &down = axes.down, &across = axes.across;
  const Strides in(options.layout, z.c, z.h, z.w);
  Strides apart = in;
  apart.row *= std::min(z.stride_h, z.h);
  apart.col *= std::min(z.stride_w, z.w);

  for (int i = 0; i < down.phases(); ++i) {
    for (int j = 0; j < across.phases(); ++j) {
      if (down.pixels_of(i) == 0 || across.pixels_of(j) == 0) continue;
      ConvOptions of_phase = options;
      of_phase.shape = {.n = z.n,
                        .c = z.k,
                        .h = z.p(),
                        .w = z.q(),
                        .k = z.c,
                        .r = down.taps_of(i),
                        .s = across.taps_of(j),
                        .pad_h = down.pad_of(i),
                        .pad_w = across.pad_of(j),
                        .dilation_h = down.dilation_of_phases(),
                        .dilation_w = across.dilation_of_phases()};
      use(Phase{{of_phase, down.pixels_of(i), across.pixels_of(j), apart},
                axes.taps_before(i, j) * z.c * z.k,
                down.first_pixel(i) * in.row + across.first_pixel(j) * in.col});
    }
  }
}

std::size_t flipped_floats(const ConvShape& z) { return in_fours(std::size_t{1} * z.k * z.taps()); }

}  // namespace

// Each phase is a launch. And where the output is much smaller than the input, as under a large
// filter without padding, most of the products would be with zeros.
bool suits_flipping(const ConvShape& z) {
  const Axes axes(z);
  return z.c >= 16 && axes.down.phases() * axes.across.phases() <= 4 &&
         1.0 * z.h * z.w <= 2.0 * z.p() * z.stride_h * z.q() * z.stride_w;
}

std::size_t flipping_bytes(const ConvOptions& options) {
  std::size_t most = 0;
  for_each_phase(options,
                 [&](const Phase& phase) { most = std::max(most, phase.sweep.workspace_bytes()); });
  return flipped_floats(options.shape) * sizeof(float) + most;
}

void by_flipping(const ConvOptions& options, const float* out_gradient, const float* filters,
                 float* in_gradient, float* space, cudaStream_t stream) {
  const ConvShape& z = options.shape;
  const Axes axes(z);
  if (axes.down.phases() < z.stride_h || axes.across.phases() < z.stride_w) {
    check(cudaMemsetAsync(in_gradient, 0, sizeof(float) * z.n * z.c * z.h * z.w, stream),
          "clearing the pixels that no tap meets");
  }
  const int blocks = z.r * z.s * ((z.k - 1) / kSide + 1) * ((z.c - 1) / kSide + 1);
  flip<<<blocks, dim3(kSide, kRowsAtOnce), 0, stream>>>(filters, space, axes, options.layout, z.k,
                                                        z.c);
  check_launch("launching the flip of the filters");
  for_each_phase(options, [&](const Phase& phase) {
    phase.sweep.launch(out_gradient, space + phase.first_filter, nullptr,
                       in_gradient + phase.first_out, space + flipped_floats(z), stream);
  });
}

}  // namespace course::conv
