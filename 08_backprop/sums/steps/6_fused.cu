// Step 6: the three operations in one kernel.
//
// Nothing but the result is ever stored. Computing an exponential again is far cheaper than storing
// it and loading it back, so the matrix crosses the memory bus four times instead of eight.

constexpr int kWarps = 8;  // In a block.

// Every lane gets the sum of all 32 values.
static __device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

static __device__ float warp_max(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value = fmaxf(value, __shfl_xor_sync(~0U, value, distance));
  return value;
}

__global__ void fused(const float* __restrict__ scores, float* __restrict__ out, int rows,
                      int cols) {
  const int row = blockIdx.x * kWarps + threadIdx.x / 32;
  if (row >= rows) return;  // A whole warp leaves, so no shuffle misses a lane.
  const int first = row * cols + threadIdx.x % 32, end = (row + 1) * cols;

  float largest = -INFINITY, total = 0;
  for (int i = first; i < end; i += 32) largest = fmaxf(largest, scores[i]);
  largest = warp_max(largest);
  for (int i = first; i < end; i += 32) total += expf(scores[i] - largest);
  const float share = 1 / warp_sum(total);
  for (int i = first; i < end; i += 32) out[i] = expf(scores[i] - largest) * share;
}

void softmax_fused(const float* scores, float* out, int rows, int cols) {
  fused<<<(rows + kWarps - 1) / kWarps, 32 * kWarps>>>(scores, out, rows, cols);
}
