// Chapter 03's first step. Only the line that loads A has changed: A is now a function.

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

constexpr int kTile = 32;

static __device__ float lowered(ConvShape z, const float* in, int patch, int tap) {
  if (patch >= z.patches() || tap >= z.taps()) return 0;
  const int q = patch % z.q(), p = patch / z.q() % z.p(), n = patch / (z.p() * z.q());
  const int c = tap % z.c, s = tap / z.c % z.s, r = tap / (z.c * z.s);
  const int y = p * z.stride_h + r - z.pad_h, x = q * z.stride_w + s - z.pad_w;
  return y >= 0 && y < z.h && x >= 0 && x < z.w ? in[((n * z.h + y) * z.w + x) * z.c + c] : 0;
}

__global__ void __launch_bounds__(kTile* kTile)
    implicit(ConvShape z, const float* in, const float* filters, const float* bias, float* out) {
  __shared__ float patch_tile[kTile][kTile];
  __shared__ float filter_tile[kTile][kTile + 1];  // It is read down its columns.

  const int x = threadIdx.x, y = threadIdx.y, taps = z.taps();
  const int patch = blockIdx.x * kTile + y, left = blockIdx.y * kTile;

  float sum = 0;
  for (int start = 0; start < taps; start += kTile) {
    patch_tile[y][x] = lowered(z, in, patch, start + x);
    filter_tile[y][x] =
        left + y < z.k && start + x < taps ? filters[(left + y) * taps + start + x] : 0;
    __syncthreads();  // The tiles are whole.

    for (int i = 0; i < kTile; ++i) sum += patch_tile[y][i] * filter_tile[x][i];
    __syncthreads();  // Everyone has finished with them.
  }
  const int k = left + x;
  if (patch < z.patches() && k < z.k) out[patch * z.k + k] = sum + (bias ? bias[k] : 0);
}

void conv_implicit(ConvShape z, const float* in, const float* filters, const float* bias,
                   float* out, void* /*workspace*/) {
  const dim3 grid((z.patches() + kTile - 1) / kTile, (z.k + kTile - 1) / kTile);
  implicit<<<grid, dim3(kTile, kTile)>>>(z, in, filters, bias, out);
}
