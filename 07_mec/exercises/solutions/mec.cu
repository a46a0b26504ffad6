// MEC, with one thread for each value of the lowered matrix and one for each output.

#include <course/conv_sizes.hpp>  // In common/include.

using course::ConvShape;

// The workspace has room for lowered[n][q][y][s·c], with y over the padded height, and no more.
__global__ void lower(ConvShape z, const float* in, float* lowered) {
  const int height = z.h + 2 * z.pad_h;
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= z.n * z.q() * height * z.s * z.c) return;
  const int c = index % z.c, s = index / z.c % z.s, row = index / (z.c * z.s);
  const int q = row / height % z.q(), n = row / height / z.q();
  const int y = row % height - z.pad_h, x = q * z.stride_w + s - z.pad_w;
  const bool inside = y >= 0 && y < z.h && x >= 0 && x < z.w;
  lowered[index] = inside ? in[((n * z.h + y) * z.w + x) * z.c + c] : 0;
}

// One thread for each output: the dot product of a window with a filter.
__global__ void multiply(ConvShape z, const float* lowered, const float* filters, const float* bias,
                         float* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x, patch = index / z.k, k = index % z.k;
  if (patch >= z.patches()) return;
  const int q = patch % z.q(), p = patch / z.q() % z.p(), n = patch / (z.p() * z.q());
  const int strip = (z.h + 2 * z.pad_h) * z.s * z.c;
  const float* window = lowered + (n * z.q() + q) * strip + p * z.stride_h * z.s * z.c;

  const int taps = z.taps();
  float sum = bias ? bias[k] : 0;
  for (int tap = 0; tap < taps; ++tap) sum += window[tap] * filters[k * taps + tap];
  out[index] = sum;
}

void conv_mec(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
              void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  const int count = z.n * z.q() * (z.h + 2 * z.pad_h) * z.s * z.c;
  lower<<<(count + 255) / 256, 256>>>(z, in, lowered);
  multiply<<<(z.patches() * z.k + 255) / 256, 256>>>(z, lowered, filters, bias, out);
}
