// The implicit GEMM with 8×8 outputs for each thread, and no division in its loop.
//
// A division costs some twenty instructions. So a thread takes its patches apart once, before the
// loop, and the loop goes over r, s and c themselves instead of over the taps' numbers.

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

constexpr int kPatches = 128, kFilters = 64, kDepth = 16;  // A block's tile.
constexpr int kThreads = kPatches * kFilters / 64;
constexpr int kLinesAtOnce = kThreads / kDepth;

struct Corner {
  int y, x, offset;  // Of a patch's first value in the input. It may lie in the padding.
};

static __device__ float4& as_float4(float& first) { return reinterpret_cast<float4&>(first); }

__global__ void __launch_bounds__(kThreads, 4)
    no_division(ConvShape z, const float* in, const float* filters, const float* bias, float* out) {
  __shared__ __align__(16) float patch_tile[kDepth][kPatches + 4];
  __shared__ __align__(16) float filter_tile[kDepth][kFilters + 4];
  __shared__ Corner corners[kPatches];

  const int top = blockIdx.x * kPatches, left = blockIdx.y * kFilters, patches = z.patches();
  {
    const int patch =
        min(top + static_cast<int>(threadIdx.x), patches - 1);  // The rest are never stored.
    const int y = patch / z.q() % z.p() * z.stride_h - z.pad_h,
              x = patch % z.q() * z.stride_w - z.pad_w;
    corners[threadIdx.x] = {y, x, ((patch / z.q() / z.p() * z.h + y) * z.w + x) * z.c};
  }
  __syncthreads();  // Below, each thread reads corners that other threads stored.

  const int first_line = threadIdx.x / kDepth, depth = threadIdx.x % kDepth;  // What it loads.
  const int y = threadIdx.x / 8 * 4, x = threadIdx.x % 8 * 4;                 // What it computes.
  float sums[8][8] = {};
  for (int r = 0; r < z.r; ++r) {
    for (int s = 0; s < z.s; ++s) {
      for (int c = depth; c - depth < z.c; c += kDepth) {
#pragma unroll
        for (int pass = 0; pass < kPatches; pass += kLinesAtOnce) {
          const Corner corner = corners[pass + first_line];
          const bool inside = c < z.c && corner.y + r >= 0 && corner.y + r < z.h &&
                              corner.x + s >= 0 && corner.x + s < z.w;
          patch_tile[depth][pass + first_line] =
              inside ? in[corner.offset + (r * z.w + s) * z.c + c] : 0;
        }
#pragma unroll
        for (int pass = 0; pass < kFilters; pass += kLinesAtOnce) {
          const int k = min(left + pass + first_line, z.k - 1);
          filter_tile[depth][pass + first_line] =
              c < z.c ? filters[k * z.taps() + (r * z.s + s) * z.c + c] : 0;
        }
        __syncthreads();  // The tiles are whole.

#pragma unroll
        for (int i = 0; i < kDepth; ++i) {
          __align__(16) float a[8], b[8];
          as_float4(a[0]) = as_float4(patch_tile[i][y]);
          as_float4(a[4]) = as_float4(patch_tile[i][y + kPatches / 2]);
          as_float4(b[0]) = as_float4(filter_tile[i][x]);
          as_float4(b[4]) = as_float4(filter_tile[i][x + kFilters / 2]);
#pragma unroll
          for (int e = 0; e < 64; ++e) sums[e / 8][e % 8] += a[e / 8] * b[e % 8];
        }
        __syncthreads();  // Everyone has finished with them.
      }
    }
  }

#pragma unroll
  for (int e = 0; e < 64; ++e) {
    const int patch = top + y + e / 32 * (kPatches / 2) + e / 8 % 4;
    const int k = left + x + e / 4 % 2 * (kFilters / 2) + e % 4;
    if (patch < patches && k < z.k)
      out[patch * z.k + k] = sums[e / 8][e % 8] + (bias ? bias[k] : 0);
  }
}

void conv_no_division(ConvShape z, const float* in, const float* filters, const float* bias,
                      float* out, void* /*workspace*/) {
  const dim3 grid((z.patches() + kPatches - 1) / kPatches, (z.k + kFilters - 1) / kFilters);
  no_division<<<grid, kThreads>>>(z, in, filters, bias, out);
}
