// The implicit GEMM with 4×4 outputs for each thread. It still works out every entry's place
// afresh.

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

constexpr int kTile = 64, kDepth = 16, kSquare = 4;
constexpr int kThreads = (kTile / kSquare) * (kTile / kSquare);

static __device__ float lowered(ConvShape z, const float* in, int patch, int tap) {
  if (patch >= z.patches() || tap >= z.taps()) return 0;
  const int q = patch % z.q(), p = patch / z.q() % z.p(), n = patch / (z.p() * z.q());
  const int c = tap % z.c, s = tap / z.c % z.s, r = tap / (z.c * z.s);
  const int y = p * z.stride_h + r - z.pad_h, x = q * z.stride_w + s - z.pad_w;
  return y >= 0 && y < z.h && x >= 0 && x < z.w ? in[((n * z.h + y) * z.w + x) * z.c + c] : 0;
}

__global__ void squares(ConvShape z, const float* in, const float* filters, const float* bias,
                        float* out) {
  __shared__ float patch_tile[kDepth][kTile + 4], filter_tile[kDepth][kTile + 4];

  const int top = blockIdx.x * kTile, left = blockIdx.y * kTile, taps = z.taps();
  const int y = threadIdx.x / (kTile / kSquare) * kSquare,
            x = threadIdx.x % (kTile / kSquare) * kSquare;

  float sums[kSquare][kSquare] = {};
  for (int start = 0; start < taps; start += kDepth) {
    for (int e = threadIdx.x; e < kTile * kDepth; e += kThreads) {
      const int line = e / kDepth, i = e % kDepth, tap = start + i;
      patch_tile[i][line] = lowered(z, in, top + line, tap);
      filter_tile[i][line] =
          left + line < z.k && tap < taps ? filters[(left + line) * taps + tap] : 0;
    }
    __syncthreads();  // The tiles are whole.

    for (int i = 0; i < kDepth; ++i) {
      for (int r = 0; r < kSquare; ++r) {
        for (int s = 0; s < kSquare; ++s)
          sums[r][s] += patch_tile[i][y + r] * filter_tile[i][x + s];
      }
    }
    __syncthreads();  // Everyone has finished with them.
  }

  for (int r = 0; r < kSquare; ++r) {
    for (int s = 0; s < kSquare; ++s) {
      const int patch = top + y + r, k = left + x + s;
      if (patch < z.patches() && k < z.k) out[patch * z.k + k] = sums[r][s] + (bias ? bias[k] : 0);
    }
  }
}

void conv_squares(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                  void* /*workspace*/) {
  const dim3 grid((z.patches() + kTile - 1) / kTile, (z.k + kTile - 1) / kTile);
  squares<<<grid, kThreads>>>(z, in, filters, bias, out);
}
