// Step 6: pool the sums while they are still in registers.
//
// An implicit GEMM may take the patches in any order. Number them so that the four of one pooling
// window are neighbours, and they reach the epilogue together, as one float4. The full-size output
// is never stored.

#include "04_column_major/shared/main_loop.cuh"
#include "06_im2col_conv/shared/patches.cuh"

using namespace course;

static int pooled_pixels(ConvShape z) { return z.n * (z.p() / 2) * (z.q() / 2); }

struct CornersByWindow {
  CornersByWindow(const ConvShape& z, Layout layout)
      : corners(z, layout), count(4 * pooled_pixels(z)), by_rows(z.p() / 2), by_cols(z.q() / 2) {}

  __device__ conv::Position operator()(unsigned index) const {
    unsigned window = index / 4;
    const unsigned x = by_cols.divmod(window), y = by_rows.divmod(window);
    return corners.at(window, 2 * y + index / 2 % 2, 2 * x + index % 2);
  }

  conv::Corners corners;
  int count;
  conv::Divisor by_rows, by_cols;
};

// The bias is the same for all four, so it can be added after the largest is found.
struct ReluAndPool {
  float* out;
  const float* bias;
  int filters;

  __device__ void operator()(int /*product*/, int k, int patch, float4 sums) const {
    const float largest = fmaxf(fmaxf(sums.x, sums.y), fmaxf(sums.z, sums.w));
    out[patch / 4 * filters + k] = fmaxf(0, largest + (bias ? bias[k] : 0));
  }
};

void conv_fused(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                void* /*workspace*/) {
  // Slices of K would have to store their full-size sums, so there are none.
  const gemm::Plan plan = gemm::make_plan(z.k, 4 * pooled_pixels(z), z.taps(), 1, {.splits = 1});
  const gemm::LinesAreRows<> weights{{filters, z.taps()}, z.k};
  const conv::Patches<CornersByWindow, conv::Taps> patches(z, Layout::kNhwc, in);
  gemm::launch(plan, weights, patches, ReluAndPool{out, bias, z.k}, nullptr, nullptr);
}
