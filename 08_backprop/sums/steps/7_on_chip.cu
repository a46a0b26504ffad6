// Step 7: a block for each row, which stays in its registers.
//
// Now each score is loaded once and each result stored once, and no softmax can do less. Only what
// a row has beyond its first 4096 scores is loaded again.

constexpr int kBlock = 256, kEach = 16;

// Every thread gets all the block's values, joined by `join`.
template <class Join>
static __device__ float across_block(float value, Join join) {
  __shared__ float of_warps[kBlock / 32];
  for (int distance = 16; distance > 0; distance /= 2)
    value = join(value, __shfl_xor_sync(~0U, value, distance));
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();  // Below, each thread reads what other warps stored.

  value = of_warps[0];
  for (int warp = 1; warp < kBlock / 32; ++warp) value = join(value, of_warps[warp]);
  return value;  // Each `Join` has an array of its own, so nothing overwrites this one.
}

__global__ void on_chip(const float* scores, float* out, int cols) {
  scores += blockIdx.x * cols;
  out += blockIdx.x * cols;
  const int t = threadIdx.x, rest = kEach * kBlock + t;

  float kept[kEach], largest = -INFINITY, total = 0;
#pragma unroll
  for (int j = 0; j < kEach; ++j) {
    kept[j] =
        j * kBlock + t < cols ? scores[j * kBlock + t] : -INFINITY;  // Whose exponential is 0.
    largest = fmaxf(largest, kept[j]);
  }
  for (int i = rest; i < cols; i += kBlock) largest = fmaxf(largest, scores[i]);
  largest = across_block(largest, [](float a, float b) { return fmaxf(a, b); });

#pragma unroll
  for (int j = 0; j < kEach; ++j) {
    kept[j] = expf(kept[j] - largest);
    total += kept[j];
  }
  for (int i = rest; i < cols; i += kBlock) total += expf(scores[i] - largest);
  const float share = 1 / across_block(total, [](float a, float b) { return a + b; });

#pragma unroll
  for (int j = 0; j < kEach; ++j) {
    if (j * kBlock + t < cols) out[j * kBlock + t] = kept[j] * share;
  }
  for (int i = rest; i < cols; i += kBlock) out[i] = expf(scores[i] - largest) * share;
}

void softmax_on_chip(const float* scores, float* out, int rows, int cols) {
  on_chip<<<rows, kBlock>>>(scores, out, cols);
}
