// Step 2: add up each block's values in shared memory first.
//
// At each round, half of the threads that are left add the other half's values to their own. After
// eight rounds one thread has the sum of 256, and only that one needs an atomic.

constexpr int kBlock = 256;

__global__ void tree(const float* in, float* total, int n) {
  __shared__ float sums[kBlock];
  const int t = threadIdx.x, i = blockIdx.x * kBlock + t;
  sums[t] = i < n ? in[i] : 0;

  for (int half = kBlock / 2; half > 0; half /= 2) {
    __syncthreads();  // Below, each thread reads a sum that another stored in the round before.
    if (t < half) sums[t] += sums[t + half];
  }
  if (t == 0) atomicAdd(total, sums[0]);
}

void sum_tree(const float* in, float* total, int n) {
  cudaMemsetAsync(total, 0, sizeof(float));
  tree<<<(n + kBlock - 1) / kBlock, kBlock>>>(in, total, n);
}
