// C = A·Bᵀ in BF16, with a warp for each 16×16 of C.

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

  wmma::fragment<wmma::accumulator, kSide, kSide, kSide, float> sums;
  wmma::fill_fragment(sums, 0);
  for (int start = 0; start < k; start += kSide) {
    for (int e = threadIdx.x; e < kSide * kSide; e += 32) {
      const int line = e / kSide, i = e % kSide;
      a_tile[line][i] = top + line < m && start + i < k ? a[(top + line) * k + start + i] : zero;
      b_tile[line][i] = left + line < n && start + i < k ? b[(left + line) * k + start + i] : zero;
    }
    __syncwarp();  // A fragment holds what many lanes stored.

    wmma::fragment<wmma::matrix_a, kSide, kSide, kSide, bf16, wmma::row_major> of_a;
    wmma::fragment<wmma::matrix_b, kSide, kSide, kSide, bf16, wmma::col_major> of_b;
    wmma::load_matrix_sync(of_a, &a_tile[0][0], kSide);
    wmma::load_matrix_sync(of_b, &b_tile[0][0], kSide);
    wmma::mma_sync(sums, of_a, of_b, sums);
    __syncwarp();  // Everyone has finished with these tiles.
  }

  wmma::store_matrix_sync(&c_tile[0][0], sums, kSide, wmma::mem_row_major);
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
