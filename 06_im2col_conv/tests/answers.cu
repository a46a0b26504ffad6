// The challenge's worked steps, and an answer between the last two. advice_test.cpp puts them in
// order. Their constants have the same names, so each has a namespace.

#include <course/conv_sizes.hpp>

// NOLINTBEGIN(bugprone-suspicious-include)
namespace direct {
#include "06_im2col_conv/exercises/solutions/nhwc.cu"
}
namespace tiles {
#include "06_im2col_conv/exercises/solutions/implicit.cu"
}
namespace squares {
#include "06_im2col_conv/exercises/solutions/squares.cu"
}
namespace best {
#include "06_im2col_conv/exercises/solutions/no_division.cu"
}
// NOLINTEND(bugprone-suspicious-include)

namespace squares {

// This is `squares`, but it takes its patches apart once, and counts r, s and c up.
__global__ void counting(ConvShape z, const float* in, const float* filters, const float* bias,
                         float* out) {
  constexpr int kLinesAtOnce = kThreads / kDepth, kPasses = kTile / kLinesAtOnce;
  __shared__ float patch_tile[kDepth][kTile + 4], filter_tile[kDepth][kTile + 4];
  const int top = blockIdx.x * kTile, left = blockIdx.y * kTile, patches = z.patches();
  const int first_line = threadIdx.x / kDepth, depth = threadIdx.x % kDepth;
  const int y = first_line * kSquare, x = depth * kSquare;

  int3 corners[kPasses];  // Each has a patch's x and y, and its picture.
  for (int pass = 0; pass < kPasses; ++pass) {
    const int patch = min(top + pass * kLinesAtOnce + first_line, patches - 1);
    corners[pass] = {patch % z.q() * z.stride_w - z.pad_w,
                     patch / z.q() % z.p() * z.stride_h - z.pad_h, patch / z.q() / z.p()};
  }

  float sums[kSquare][kSquare] = {};
  for (int r = 0; r < z.r; ++r) {
    for (int s = 0; s < z.s; ++s) {
      for (int c = depth; c - depth < z.c; c += kDepth) {
        for (int pass = 0; pass < kPasses; ++pass) {
          const int line = pass * kLinesAtOnce + first_line, k = min(left + line, z.k - 1);
          const int in_y = corners[pass].y + r, in_x = corners[pass].x + s;
          const bool inside = c < z.c && in_y >= 0 && in_y < z.h && in_x >= 0 && in_x < z.w;
          patch_tile[depth][line] =
              inside ? in[((corners[pass].z * z.h + in_y) * z.w + in_x) * z.c + c] : 0;
          filter_tile[depth][line] = c < z.c ? filters[((k * z.r + r) * z.s + s) * z.c + c] : 0;
        }
        __syncthreads();  // The tiles are whole.
        for (int i = 0; i < kDepth; ++i) {
          for (int e = 0; e < kSquare * kSquare; ++e)
            sums[e / kSquare][e % kSquare] +=
                patch_tile[i][y + e / kSquare] * filter_tile[i][x + e % kSquare];
        }
        __syncthreads();  // Everyone has finished with them.
      }
    }
  }
  for (int e = 0; e < kSquare * kSquare; ++e) {
    const int patch = top + y + e / kSquare, k = left + x + e % kSquare;
    if (patch < patches && k < z.k)
      out[patch * z.k + k] = sums[e / kSquare][e % kSquare] + (bias ? bias[k] : 0);
  }
}

void conv_counting(ConvShape z, const float* in, const float* filters, const float* bias,
                   float* out, void* /*workspace*/) {
  const dim3 grid((z.patches() + kTile - 1) / kTile, (z.k + kTile - 1) / kTile);
  counting<<<grid, kThreads>>>(z, in, filters, bias, out);
}

}  // namespace squares
