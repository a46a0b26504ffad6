// Exercise: fill the fragments by hand.
//
// C = A·Bᵀ in BF16 again, but with no shared memory: each lane fetches its own entries of A and B,
// and stores its own of C. A block is one warp, and computes 16×8 of C. The top of lib/ptx.cuh says
// which lane has which entry.
//
// Grade it with: ./course check 04 fragments

#include <cuda_bf16.h>

#include "04_column_major/lib/ptx.cuh"

using bf16 = __nv_bfloat16;

// Entries i and i + 1 of a row, in one register. Beyond an edge they are zeros.
__device__ unsigned two_of(const bf16* matrix, int rows, int k, int row, int i) {
  const auto bits = [&](int at) -> unsigned {
    return row < rows && at < k ? __bfloat16_as_ushort(matrix[row * k + at]) : 0;
  };
  return bits(i) | bits(i + 1) << 16;
}

__global__ void by_hand(const bf16* a, const bf16* b, bf16* c, int m, int n, int k) {
  const int top = blockIdx.y * 16, left = blockIdx.x * 8;
  const int g = threadIdx.x / 4, t = threadIdx.x % 4;

  float sums[4] = {};
  for (int start = 0; start < k; start += 16) {
    // TODO: fetch this lane's eight entries of A, and its four of B.
    const unsigned of_a[4] = {}, of_b[2] = {};
    course::ptx::mma_bf16(sums, of_a, of_b[0], of_b[1]);
  }

  for (int entry = 0; entry < 4; ++entry) {
    const int row = top + g, col = left + t;  // TODO: where does sums[entry] belong?
    if (row < m && col < n) c[row * n + col] = __float2bfloat16(sums[entry]);
  }
}

void gemm_fragments(const bf16* a, const bf16* b, bf16* c, int m, int n, int k,
                    void* /*workspace*/) {
  by_hand<<<dim3((n + 7) / 8, (m + 15) / 16), 32>>>(a, b, c, m, n, k);
}
