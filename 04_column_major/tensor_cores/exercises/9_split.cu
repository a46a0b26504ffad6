// Exercise: FP32's accuracy from TF32 products.
//
// C = A·B in floats, all row-major. This kernel is right but for its accuracy: a tensor core
// ignores the last 13 bits of each input. Win them back, still on tensor cores.
//
// Grade it with: ./course check 04 split

#include "04_column_major/lib/ptx.cuh"

using course::ptx::mma;

// The nearest number that has only TF32's bits.
__device__ float to_tf32(float x) {
  return __uint_as_float((__float_as_uint(x) + 0x1000) & 0xFFFFE000);
}

// Adds the product of a 16×8 fragment of A and an 8×8 one of B to the sums.
__device__ void multiply_add(float (&sums)[4], const float (&a)[4], const float (&b)[2]) {
  mma(sums, a, b);  // TODO: split each entry into a high part and a low part.
}

__global__ void by_parts(const float* a, const float* b, float* c, int m, int n, int k) {
  const int top = blockIdx.y * 16, left = blockIdx.x * 8;
  const int g = threadIdx.x / 4, t = threadIdx.x % 4;
  const auto of_a = [&](int y, int i) { return top + y < m && i < k ? a[(top + y) * k + i] : 0; };
  const auto of_b = [&](int i) { return left + g < n && i < k ? b[i * n + left + g] : 0; };

  float sums[4] = {};
  for (int i = t; i - t < k; i += 8) {
    multiply_add(sums, {of_a(g, i), of_a(g + 8, i), of_a(g, i + 4), of_a(g + 8, i + 4)},
                 {of_b(i), of_b(i + 4)});
  }
  for (int entry = 0; entry < 4; ++entry) {
    const int row = top + g + entry / 2 * 8, col = left + 2 * t + entry % 2;
    if (row < m && col < n) c[row * n + col] = sums[entry];
  }
}

void gemm_split(const float* a, const float* b, float* c, int m, int n, int k) {
  by_parts<<<dim3((n + 7) / 8, (m + 15) / 16), 32>>>(a, b, c, m, n, k);
}
