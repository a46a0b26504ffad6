// Exercise: a first kernel for tensor cores.
//
// C = A·Bᵀ in BF16: A is m×k, B is n×k, and all three are row-major. A block is one warp, and
// computes 16×16 of C. The tiles are loaded for you. Multiply them as fragments.
//
// Grade it with: ./course check 04 wmma

#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda;
using bf16 = __nv_bfloat16;

constexpr int kSide = 16;

__global__ void by_fragments(const bf16* a, const bf16* b, bf16* c, int m, int n, int k) {
  __shared__ __align__(32) bf16 a_tile[kSide][kSide];
  __shared__ __align__(32) bf16 b_tile[kSide][kSide];
  __shared__ __align__(32) float c_tile[kSide][kSide];
  const int top = blockIdx.y * kSide, left = blockIdx.x * kSide;
  const bf16 zero = __float2bfloat16(0);

  // TODO: declare a fragment for the sums, and clear it.
  for (int start = 0; start < k; start += kSide) {
    for (int e = threadIdx.x; e < kSide * kSide; e += 32) {
      const int line = e / kSide, i = e % kSide;
      a_tile[line][i] = top + line < m && start + i < k ? a[(top + line) * k + start + i] : zero;
      b_tile[line][i] = left + line < n && start + i < k ? b[(left + line) * k + start + i] : zero;
    }
    __syncwarp();  // A fragment holds what many lanes stored.

    // TODO: load a fragment from each tile, and add their product to the sums.
    __syncwarp();  // Everyone has finished with these tiles.
  }

  // TODO: store the sums in c_tile.
  __syncwarp();  // Each lane reads what others stored.
  for (int e = threadIdx.x; e < kSide * kSide; e += 32) {
    const int y = e / kSide, x = e % kSide;
    if (top + y < m && left + x < n) c[(top + y) * n + left + x] = __float2bfloat16(c_tile[y][x]);
  }
}

void gemm_wmma(const bf16* a, const bf16* b, bf16* c, int m, int n, int k, void* /*workspace*/) {
  const dim3 grid((n + kSide - 1) / kSide, (m + kSide - 1) / kSide);
  by_fragments<<<grid, 32>>>(a, b, c, m, n, k);
}
