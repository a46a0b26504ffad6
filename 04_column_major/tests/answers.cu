// Answers to the challenge that are no steps of this chapter. advice_test.cpp puts them in order.

#include <cuda_pipeline.h>
#include <mma.h>

#include "04_column_major/lib/ptx.cuh"
#include "04_column_major/tensor_cores/steps/operands.cuh"

namespace one_warp {
#include "04_column_major/tensor_cores/exercises/solutions/wmma.cu"  // NOLINT(bugprone-suspicious-include)
}

namespace {

using namespace nvcuda;

__global__ void naive(const bf16* a, const bf16* b, bf16* c, int m, int n, int k) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x,
            row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i)
    sum += __bfloat162float(a[row * k + i]) * __bfloat162float(b[col * k + i]);
  c[row * n + col] = __float2bfloat16(sum);
}

constexpr int kTile = 128, kDepth = 32, kPitch = kDepth + 8, kThreads = 256, kStages = 3;
constexpr int kDown = 4, kAcross = 2;  // A warp's fragments of C make 64×32.

struct Shared {
  bf16 a[kStages][kTile][kPitch], b[kStages][kTile][kPitch];
  float results[kThreads / 32][16][16];
};

// This is step 1, with its tiles copied by cp.async in three stages.
__global__ void __launch_bounds__(kThreads, 2)
    staged(const uint4* a, const uint4* b, bf16* c, int m, int n, int chunks) {
  extern __shared__ __align__(32) uint4 memory[];
  auto& shared = reinterpret_cast<Shared&>(memory);
  const int top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  const int warp = threadIdx.x / 32, y = warp / 4 * 64, x = warp % 4 * 32;

  const auto start_copies = [&](int round) {
#pragma unroll
    for (int pass = 0; pass < kTile; pass += kThreads / 4) {
      const int i = pass + threadIdx.x / 4, chunk = threadIdx.x % 4, from = 4 * round + chunk;
      course::ptx::copy_or_zero(reinterpret_cast<uint4*>(shared.a[round % kStages][i])[chunk],
                                a + (top + i) * chunks + from, top + i < m && from < chunks);
      course::ptx::copy_or_zero(reinterpret_cast<uint4*>(shared.b[round % kStages][i])[chunk],
                                b + (left + i) * chunks + from, left + i < n && from < chunks);
    }
    __pipeline_commit();
  };

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[kDown * kAcross];
#pragma unroll
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);
  for (int round = 0; round < kStages - 1; ++round) start_copies(round);
  for (int round = 0; 4 * round < chunks; ++round) {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();  // This round's stage has arrived, and nobody will read the last one's again.
    start_copies(round + kStages - 1);
#pragma unroll
    for (int step = 0; step < kDepth; step += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, bf16, wmma::row_major> of_a;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, bf16, wmma::col_major> of_b[kAcross];
#pragma unroll
      for (int s = 0; s < kAcross; ++s)
        wmma::load_matrix_sync(of_b[s], &shared.b[round % kStages][x + 16 * s][step], kPitch);
#pragma unroll
      for (int i = 0; i < kDown * kAcross; ++i) {
        if (i % kAcross == 0)
          wmma::load_matrix_sync(of_a, &shared.a[round % kStages][y + i / kAcross * 16][step],
                                 kPitch);
        wmma::mma_sync(sums[i], of_a, of_b[i % kAcross], sums[i]);
      }
    }
  }
  __pipeline_wait_prior(0);

#pragma unroll
  for (int i = 0; i < kDown * kAcross; ++i) {
    wmma::store_matrix_sync(&shared.results[warp][0][0], sums[i], 16, wmma::mem_row_major);
    __syncwarp();  // Each lane reads what others stored.
    for (int entry = threadIdx.x % 32; entry < 16 * 16; entry += 32) {
      const int row = top + y + i / kAcross * 16 + entry / 16,
                col = left + x + i % kAcross * 16 + entry % 16;
      if (row < m && col < n)
        c[row * n + col] = __float2bfloat16(shared.results[warp][entry / 16][entry % 16]);
    }
    __syncwarp();  // The next fragment may now take its place.
  }
}

}  // namespace

void gemm_naive_bf16(const bf16* a, const bf16* b, bf16* c, int m, int n, int k,
                     void* /*workspace*/) {
  naive<<<dim3((n + 31) / 32, (m + 7) / 8), dim3(32, 8)>>>(a, b, c, m, n, k);
}

void gemm_staged_wmma(const bf16* a, const bf16* b, bf16* c, int m, int n, int k, void* workspace) {
  const InChunks x(a, b, m, n, k, workspace);
  const dim3 grid((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared));
  staged<<<grid, kThreads, sizeof(Shared)>>>(x.a, x.b, c, m, n, x.chunks);
}
