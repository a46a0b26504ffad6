// Step 7: give each thread an even element and an odd one.
//
// The same instructions run as in step 6, but now every lane has a use for them. So half as many
// warps do the work.

constexpr int kRounds = 128;

static __device__ float grow(float x) {
  for (int round = 0; round < kRounds; ++round) x = 0.999F * x + 0.01F;
  return x;
}

static __device__ float shrink(float x) {
  for (int round = 0; round < kRounds; ++round) x -= 0.001F * x * x * x;
  return x;
}

__global__ void paired(const float* in, float* out, int n) {
  const int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) out[i] = grow(in[i]);
  if (i + 1 < n) out[i + 1] = shrink(in[i + 1]);
}

void rules_paired(const float* in, float* out, int n) {
  paired<<<(n + 511) / 512, 256>>>(in, out, n);
}
