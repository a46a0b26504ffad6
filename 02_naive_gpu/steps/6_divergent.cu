// Step 6: even elements follow one rule, and odd ones another. Slow on purpose.
//
// A warp runs one instruction at a time. If its lanes take both sides of an `if`, it runs one side
// and then the other, each with the rest of the lanes switched off.

constexpr int kRounds = 128;

static __device__ float grow(float x) {
  for (int round = 0; round < kRounds; ++round) x = 0.999F * x + 0.01F;
  return x;
}

static __device__ float shrink(float x) {
  for (int round = 0; round < kRounds; ++round) x -= 0.001F * x * x * x;
  return x;
}

__global__ void divergent(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i % 2 == 0) {
    out[i] = grow(in[i]);
  } else {
    out[i] = shrink(in[i]);
  }
}

void rules_divergent(const float* in, float* out, int n) {
  divergent<<<(n + 255) / 256, 256>>>(in, out, n);
}
