// This file finds the input's gradient straight from its formula. It is for at most four channels,
// such as a picture's.
//
// A GEMM would have one column for each channel, and the other columns of its tiles would be empty.
// Here the lanes divide the sum instead. A *team* of 8 lanes takes a *strip* of 8 pixels, and each
// lane takes some of the filters. A strip's pixels lie one stride apart. So they all meet the same
// taps, and each weight that a lane loads serves them all.

#include <array>
#include <course/transpose.hpp>
#include <type_traits>

#include "04_column_major/shared/main_loop.cuh"
#include "06_im2col_conv/lib/passes.hpp"
#include "common/device/check.hpp"

namespace course::conv {
namespace {

constexpr int kStrip = 8;  // A strip has this many pixels, and a team this many lanes.
constexpr int kTeams = 16, kThreads = kStrip * kTeams;

struct Strips {
  __host__ __device__ int count() const { return z.n * z.h * z.stride_w * across; }

  ConvShape z;
  int p, q;
  Strides in, filter;
  int across;  // This many strips, end to end, span a row.
};

__device__ __forceinline__ float dot_plus(float a, float b, float sum) { return fmaf(a, b, sum); }
__device__ __forceinline__ float dot_plus(const float4& a, const float4& b, float sum) {
  return fmaf(a.w, b.w, fmaf(a.z, b.z, fmaf(a.y, b.y, fmaf(a.x, b.x, sum))));
}

// In each round, a lane hands half of its pixels to a partner. Lane i ends with pixel i in sums[0].
template <int kHalf = kStrip / 2, int kChannels>
__device__ __forceinline__ void add_up_team(float (&sums)[kStrip][kChannels]) {
  const bool upper = threadIdx.x & kHalf;
#pragma unroll
  for (int i = 0; i < kHalf; ++i) {
#pragma unroll
    for (int c = 0; c < kChannels; ++c) {
      const float low = sums[i][c], high = sums[i + kHalf][c];
      sums[i][c] = (upper ? high : low) + __shfl_xor_sync(~0U, upper ? low : high, kHalf);
    }
  }
  if constexpr (kHalf > 1) add_up_team<kHalf / 2>(sums);
}

// `out_gradient` has a row for each patch, and `weights` a row for each tap. Both have a column for
// each filter. A Piece is what one load brings: 1 or 4 columns.
template <int kChannels, class Piece>
__global__ void __launch_bounds__(kThreads, 4)
    sum_strips(const Piece* out_gradient, const Piece* weights, float* in_gradient,
               const Strips strips) {
  const ConvShape& z = strips.z;
  const int team = blockIdx.x * kTeams + threadIdx.y, strip = min(team, strips.count() - 1);
  const int row = strip / strips.across / z.stride_w, n = row / z.h, y = row % z.h;
  const unsigned x =
      strip % strips.across * kStrip * z.stride_w + strip / strips.across % z.stride_w;
  const unsigned pieces = std::is_same_v<Piece, float4> ? z.k / 4 : z.k;

  float sums[kStrip][kChannels] = {};
  for (int p = min((y + z.pad_h) / z.stride_h, strips.p - 1); p >= 0; --p) {
    const int r = y + z.pad_h - p * z.stride_h;
    if (r >= z.r) break;
    const unsigned patches = (n * strips.p + p) * strips.q;  // Earlier rows have this many.
    int q = (x + z.pad_w) / z.stride_w;                      // This is the first pixel's patch.
    for (int s = (x + z.pad_w) % z.stride_w; s < z.s; s += z.stride_w, --q) {
      const unsigned tap = r * strips.filter.row + s * strips.filter.col;
      for (unsigned k = threadIdx.x; k < pieces; k += kStrip) {
        Piece of_channel[kChannels];
#pragma unroll
        for (int c = 0; c < kChannels; ++c)
          of_channel[c] = __ldg(&weights[(tap + c * strips.filter.channel) * pieces + k]);
#pragma unroll
        for (int i = 0; i < kStrip; ++i) {
          const bool exists = static_cast<unsigned>(q + i) < static_cast<unsigned>(strips.q);
          const Piece piece =
              exists ? __ldg(&out_gradient[(patches + q + i) * pieces + k]) : Piece{};
#pragma unroll
          for (int c = 0; c < kChannels; ++c)
            sums[i][c] = dot_plus(piece, of_channel[c], sums[i][c]);
        }
      }
    }
  }

  add_up_team(sums);
  const std::int64_t mine = x + std::int64_t{z.stride_w} * threadIdx.x;
  if (team > strip || mine >= z.w) return;
  float* pixel = in_gradient + n * strips.in.outer + y * strips.in.row + mine * strips.in.col;
#pragma unroll
  for (int c = 0; c < kChannels; ++c) pixel[c * strips.in.channel] = sums[0][c];
}

template <class Piece>
void launch_strips(const ConvOptions& options, const float* out_gradient, const float* weights,
                   float* in_gradient, cudaStream_t stream) {
  const ConvShape& z = options.shape;
  const Strides in(options.layout, z.c, z.h, z.w), filter(options.layout, z.c, z.r, z.s);
  const Strips strips{z,  z.p(),  z.q(),
                      in, filter, gemm::ceil_div(gemm::ceil_div(z.w, z.stride_w), kStrip)};
  auto* const kernel = std::array{sum_strips<1, Piece>, sum_strips<2, Piece>, sum_strips<3, Piece>,
                                  sum_strips<4, Piece>}[z.c - 1];
  kernel<<<gemm::ceil_div(strips.count(), kTeams), dim3(kStrip, kTeams), 0, stream>>>(
      reinterpret_cast<const Piece*>(out_gradient), reinterpret_cast<const Piece*>(weights),
      in_gradient, strips);
  check_launch("launching the gradient of few channels");
}

}  // namespace

// A strip should be at least half full.
bool suits_strips(const ConvShape& z) {
  return z.c <= 4 && !z.is_dilated() && z.q() >= kStrip / 2 && z.w / z.stride_w >= kStrip / 2;
}

std::size_t by_strips(const ConvOptions& options, const GradientCall& call) {
  const ConvShape& z = options.shape;
  const auto launch = [&](const float* out_gradient, const float* filters, float* in_gradient,
                          float* space, cudaStream_t stream) {
    const float* matrix = GradientMatrix{options}.from(out_gradient, space, stream);
    float* weights = space + GradientMatrix{options}.floats();
    transpose({.rows = z.k, .cols = z.taps()}, filters, weights, stream);
    const bool wide = gemm::Matrices<const float>{matrix, z.k}.rows_are_aligned() &&
                      gemm::Matrices<float>{weights, z.k}.rows_are_aligned();
    (wide ? launch_strips<float4> : launch_strips<float>)(options, matrix, weights, in_gradient,
                                                          stream);
  };
  return call.carry_out((GradientMatrix{options}.floats() + z.k * z.taps()) * sizeof(float),
                        launch);
}

}  // namespace course::conv
