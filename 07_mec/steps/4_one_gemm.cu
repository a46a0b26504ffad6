// Step 4: one GEMM, whose rows are all the windows.
//
// BLAS wants rows that are evenly spaced, and the windows are not, which is why steps 2 and 3 need
// many GEMMs. But chapter 04's main loop only asks where each row starts. So the tiles are full, as
// in step 3, and the output is NHWC, as in step 2.

#include <algorithm>

#include "04_column_major/shared/main_loop.cuh"
#include "strips.hpp"

using namespace course;

struct Windows {
  const float* lowered;
  int p, q;
  std::int64_t strip, step;

  __device__ const float* row(int /*product*/, int patch) const {
    const int n = patch / q / p;
    return lowered + (n * q + patch % q) * strip + patch / q % p * step;
  }
};

// Splitting K helps a small output to fill the GPU, but takes memory. The whole workspace must stay
// within half of im2col's lowered matrix. For a picture or two, most of im2col's workspace is its
// own slices of K. So up to a few megabytes, half of those count too.
static gemm::Plan plan_of(ConvShape z) {
  constexpr std::size_t kLittle = 6'000'000;
  const auto within = [&](std::size_t bytes) {
    return gemm::make_plan(z.patches(), z.k, z.taps(), 1, {.most_workspace_bytes = bytes});
  };
  const std::size_t matrix = sizeof(float) * z.patches() * z.taps();
  const std::size_t slices = within(SIZE_MAX).workspace_bytes();
  const std::size_t most = std::max(matrix / 2, std::min((matrix + slices) / 2, kLittle));
  return within(most - std::min(most, sizeof(float) * lowered_floats(z)));
}

std::size_t conv_one_gemm_workspace_bytes(ConvShape z) {
  return sizeof(float) * lowered_floats(z) + plan_of(z).workspace_bytes();
}

void conv_one_gemm(ConvShape z, const float* in, const float* filters, const float* bias,
                   float* out, void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  lower_to_strips(z, in, lowered);
  const gemm::LinesAreRows<Windows> windows{
      {lowered, z.p(), z.q(), strip_floats(z), window_step(z)}, z.patches()};
  const gemm::LinesAreRows<> weights{{filters, z.taps()}, z.k};
  gemm::launch(plan_of(z), windows, weights, gemm::PlusBias(out, z.k, bias),
               lowered + lowered_floats(z), nullptr);
}
