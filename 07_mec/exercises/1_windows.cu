// Exercise: find each patch in MEC's lowered matrix.
//
// The input has been lowered for you. Point `window` at the first of the z.taps() values that are
// the patch of output (n, p, q).
//
// Grade it with: ./course check 07 windows

#include <course/conv_sizes.hpp>  // In common/include.

#include "07_mec/exercises/given/lower.cuh"  // It fills lowered[n][q][y][s·c], y over the padded height.

using course::ConvShape;

// One thread for each output: the dot product of a window with a filter.
__global__ void multiply(ConvShape z, const float* lowered, const float* filters, const float* bias,
                         float* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x, patch = index / z.k, k = index % z.k;
  if (patch >= z.patches()) return;
  const int q = patch % z.q(), p = patch / z.q() % z.p(), n = patch / (z.p() * z.q());
  const float* window = lowered;  // TODO

  const int taps = z.taps();
  float sum = bias ? bias[k] : 0;
  for (int tap = 0; tap < taps; ++tap) sum += window[tap] * filters[k * taps + tap];
  out[index] = sum;
}

void conv_windows(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                  void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  const int count = z.n * z.q() * (z.h + 2 * z.pad_h) * z.s * z.c;
  lower<<<(count + 255) / 256, 256>>>(z, in, lowered);
  multiply<<<(z.patches() * z.k + 255) / 256, 256>>>(z, lowered, filters, bias, out);
}
