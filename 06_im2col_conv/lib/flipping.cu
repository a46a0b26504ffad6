// This file finds the input's gradient with no lowered matrix. It is for inputs with enough
// channels to fill a tile's width.
//
// An input pixel meets each tap in one patch, and the later the tap, the earlier the patch. So the
// pixel's gradient is a convolution of dY, the output's gradient, with the filters flipped, and
// with C and K exchanged.
//
// With a stride of 2, the even rows of the input meet only every other row of taps, and the odd
// rows meet the rest. Each such set of pixels is a *phase*. A phase is a smaller convolution, which
// writes every other pixel.

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "06_im2col_conv/lib/hopper/hopper.hpp"
#include "common/device/check.hpp"

namespace course::conv {
namespace {

// An Axis goes down the picture, or across it. Phase i has the taps i, i + period, and so on.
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
  int last_tap(int phase) const { return phase + (taps_of(phase) - 1) * period; }
  // Returns how far before dY's start the phase's first pixel meets its last tap.
  int pad_of(int phase) const {
    return (last_tap(phase) * dilation - pad - first_pixel(phase)) / stride;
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

// A block of flip() has 32×8 threads, and moves a square of 32×32.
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
  ForwardPass pass;
  int first_flipped, first_out;  // These offsets count floats.
  FlippedView view;
};

// A call must not allocate, so the phases have a fixed room.
constexpr int kMostPhases = 4;
using Phases = std::array<std::optional<Phase>, kMostPhases>;

Phases plan_phases(const ConvOptions& options) {
  const ConvShape& z = options.shape;
  const Axes axes(z);
  const Axis &down = axes.down, &across = axes.across;
  const Strides in(options.layout, z.c, z.h, z.w);
  Strides apart = in;
  apart.row *= std::min(z.stride_h, z.h);
  apart.col *= std::min(z.stride_w, z.w);
  const Strides filter(options.layout, z.c, z.r, z.s);
  Strides backwards = filter;
  std::swap(backwards.outer, backwards.channel);
  backwards.row *= -std::min(down.period, z.r);
  backwards.col *= -std::min(across.period, z.s);

  Phases phases;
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
      phases.at(i * across.phases() + j) =
          Phase{{of_phase, down.pixels_of(i), across.pixels_of(j), apart},
                axes.taps_before(i, j) * z.c * z.k,
                down.first_pixel(i) * in.row + across.first_pixel(j) * in.col,
                {down.last_tap(i) * filter.row + across.last_tap(j) * filter.col, backwards}};
    }
  }
  return phases;
}

void launch_flip(const ConvOptions& options, const float* filters, float* flipped,
                 cudaStream_t stream) {
  const ConvShape& z = options.shape;
  const int blocks = z.r * z.s * ((z.k - 1) / kSide + 1) * ((z.c - 1) / kSide + 1);
  flip<<<blocks, dim3(kSide, kRowsAtOnce), 0, stream>>>(filters, flipped, Axes(z), options.layout,
                                                        z.k, z.c);
  check_launch("launching the flip of the filters");
}

}  // namespace

// Each phase takes a launch, so there may be at most four. The input may also be at most twice as
// large as the area that the patches step over. Otherwise, as under a large filter without padding,
// most of the products would be with zeros.
bool suits_flipping(const ConvOptions& options) {
  const ConvShape& z = options.shape;
  const Axes axes(z);
  const int phases = axes.down.phases() * axes.across.phases();
  // On tensor cores a tile's empty columns cost little. Reading dY once for each tap then beats
  // storing the lowered matrix, unless dY has far more channels than the input.
  const bool is_cheap = options.math != Math::kFp32 && phases == 1 && z.k <= 3 * z.c;
  return (z.c >= 16 || is_cheap) && phases <= kMostPhases &&
         1.0 * z.h * z.w <= 2.0 * z.p() * z.stride_h * z.q() * z.stride_w;
}

std::size_t by_flipping(const ConvOptions& options, const GradientCall& call) {
  const ConvShape& z = options.shape;
  const Phases phases = plan_phases(options);
  // Hopper's loop can read the filters backwards where they lie, which in NHWC is as fast.
  bool flips = options.layout == Layout::kNchw;
  std::size_t for_passes = 0;
  for (const std::optional<Phase>& phase : phases) {
    if (!phase) continue;
    flips |= !phase->pass.schedule;
    for_passes = std::max(for_passes, phase->pass.workspace_bytes());
  }
  const std::size_t flipped_floats = flips ? in_fours(std::size_t{1} * z.k * z.taps()) : 0;

  const auto launch = [&](const float* out_gradient, const float* filters, float* in_gradient,
                          float* space, cudaStream_t stream) {
    const Axes axes(z);
    if (axes.down.phases() < z.stride_h || axes.across.phases() < z.stride_w) {
      check(cudaMemsetAsync(in_gradient, 0, sizeof(float) * z.n * z.c * z.h * z.w, stream),
            "clearing the pixels that no tap meets");
    }
    if (flips) launch_flip(options, filters, space, stream);
    for (const std::optional<Phase>& phase : phases) {
      if (!phase) continue;
      float* const out = in_gradient + phase->first_out;
      if (flips) {
        phase->pass.launch(out_gradient, space + phase->first_flipped, nullptr, out,
                           space + flipped_floats, stream);
      } else {
        hopper::forward_flipped(phase->pass, out_gradient, filters, phase->view, out, space,
                                stream);
      }
    }
  };
  return call.carry_out(flipped_floats * sizeof(float) + for_passes, launch);
}

}  // namespace course::conv
