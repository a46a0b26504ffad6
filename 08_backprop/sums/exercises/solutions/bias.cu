// The lanes of a warp keep to their own columns, so their loads coalesce and they need not meet.
// The rows are shared out among the warps and the blocks.

constexpr int kWarps = 8, kEach = 32;  // Rows for each thread.

__global__ void bias(const float* delta, float* sums, int rows, int cols) {
  __shared__ float of_warps[kWarps][32];
  const int lane = threadIdx.x, warp = threadIdx.y, col = blockIdx.y * 32 + lane;

  float sum = 0;
#pragma unroll
  for (int j = 0; j < kEach; ++j) {
    const int row = (blockIdx.x * kEach + j) * kWarps + warp;
    if (row < rows && col < cols) sum += delta[row * cols + col];
  }
  of_warps[warp][lane] = sum;
  __syncthreads();  // Below, the first warp reads what the others stored.

  if (warp > 0 || col >= cols) return;
  for (int other = 1; other < kWarps; ++other) sum += of_warps[other][lane];
  atomicAdd(&sums[col], sum);
}

void sum_bias(const float* delta, float* sums, int rows, int cols) {
  cudaMemsetAsync(sums, 0, cols * sizeof(float));
  const dim3 grid((rows + kEach * kWarps - 1) / (kEach * kWarps), (cols + 31) / 32);
  bias<<<grid, dim3(32, kWarps)>>>(delta, sums, rows, cols);
}
