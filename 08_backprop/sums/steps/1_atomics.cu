// Step 1: every thread adds its value to the total. Slow on purpose.
//
// `*total += value` would be a race: two threads read the same old total, and one value is lost.
// atomicAdd reads, adds and writes as one act. But acts on one address have to take turns.

constexpr int kBlock = 256;

__global__ void atomics(const float* in, float* total, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, in[i]);
}

void sum_atomics(const float* in, float* total, int n) {
  cudaMemsetAsync(total, 0, sizeof(float));
  atomics<<<(n + kBlock - 1) / kBlock, kBlock>>>(in, total, n);
}
