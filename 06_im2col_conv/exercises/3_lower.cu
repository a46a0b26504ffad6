// Exercise: im2col.
//
// Fill the lowered matrix, which has a row for each patch, in the order n, p, q, and a column for
// each tap, in the order r, s, c. The input is NHWC.
//
// Grade it with: ./course check 06 lower

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

__global__ void lower(ConvShape z, const float* in, float* lowered) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const int patch = index / z.taps(), tap = index % z.taps();
  if (patch >= z.patches()) return;
  // TODO: find n, p and q from `patch`, and r, s and c from `tap`.
  // TODO: set lowered[index] to that value of the input, or to 0 in the padding.
}

// out = lowered · filtersᵀ + bias. It is chapter 02's kernel, and it is right.
__global__ void multiply(const float* lowered, const float* filters, const float* bias, float* out,
                         int patches, int count, int taps) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x, patch = index / count, k = index % count;
  if (patch >= patches) return;
  float sum = bias ? bias[k] : 0;
  for (int tap = 0; tap < taps; ++tap) sum += lowered[patch * taps + tap] * filters[k * taps + tap];
  out[index] = sum;
}

void conv_lower(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  lower<<<(z.patches() * z.taps() + 255) / 256, 256>>>(z, in, lowered);
  multiply<<<(z.patches() * z.k + 255) / 256, 256>>>(lowered, filters, bias, out, z.patches(), z.k,
                                                     z.taps());
}
