// Exercise: keep every lane busy.
//
// This kernel is right, but half of each warp waits while the other half works. Share the elements
// among the threads in another way, so that the lanes of a warp agree.
//
// Grade it with: ./course check 02 divergence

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

void rules_divergence(const float* in, float* out, int n) {
  divergent<<<(n + 255) / 256, 256>>>(in, out, n);
}
