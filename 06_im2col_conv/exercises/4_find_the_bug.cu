// Exercise: find two bugs.
//
// This im2col for NHWC passed its author's tests, which had square pictures and no padding.
//
// Grade it with: ./course check 06 find_the_bug

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

__global__ void lower(ConvShape z, const float* in, float* lowered) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const int patch = index / z.taps(), tap = index % z.taps();
  if (patch >= z.patches()) return;
  const int q = patch % z.p(), p = patch / z.p() % z.q(), n = patch / (z.p() * z.q());
  const int c = tap % z.c, s = tap / z.c % z.s, r = tap / (z.c * z.s);
  const int y = p * z.stride_h + r - z.pad_h, x = q * z.stride_w + s - z.pad_w;
  const int pixel = y * z.w + x;
  const bool inside = pixel >= 0 && pixel < z.h * z.w;
  lowered[index] = inside ? in[(n * z.h * z.w + pixel) * z.c + c] : 0;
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

void conv_find_the_bug(ConvShape z, const float* in, const float* filters, const float* bias,
                       float* out, void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  lower<<<(z.patches() * z.taps() + 255) / 256, 256>>>(z, in, lowered);
  multiply<<<(z.patches() * z.k + 255) / 256, 256>>>(lowered, filters, bias, out, z.patches(), z.k,
                                                     z.taps());
}
