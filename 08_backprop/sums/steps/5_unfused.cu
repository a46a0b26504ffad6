// Step 5: a warp for each row, and a kernel for each operation.
//
// The lanes take every 32nd score, so their accesses coalesce, and shuffles join their results.
// This is how a framework runs `x -= max(x); x = exp(x); x /= sum(x)`: each line is a trip through
// memory.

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

__global__ void subtract_largest(const float* scores, float* out, int rows, int cols) {
  const int row = blockIdx.x * kWarps + threadIdx.x / 32;
  if (row >= rows) return;  // A whole warp leaves, so no shuffle misses a lane.
  const int first = row * cols + threadIdx.x % 32, end = (row + 1) * cols;

  float largest = -INFINITY;
  for (int i = first; i < end; i += 32) largest = fmaxf(largest, scores[i]);
  largest = warp_max(largest);
  for (int i = first; i < end; i += 32) out[i] = scores[i] - largest;
}

__global__ void exponentiate(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = expf(values[i]);
}

__global__ void divide_by_total(float* values, int rows, int cols) {
  const int row = blockIdx.x * kWarps + threadIdx.x / 32;
  if (row >= rows) return;
  const int first = row * cols + threadIdx.x % 32, end = (row + 1) * cols;

  float total = 0;
  for (int i = first; i < end; i += 32) total += values[i];
  total = warp_sum(total);
  for (int i = first; i < end; i += 32) values[i] /= total;
}

void softmax_unfused(const float* scores, float* out, int rows, int cols) {
  const int blocks = (rows + kWarps - 1) / kWarps;
  subtract_largest<<<blocks, 32 * kWarps>>>(scores, out, rows, cols);
  exponentiate<<<(rows * cols + 255) / 256, 256>>>(out, rows * cols);
  divide_by_total<<<blocks, 32 * kWarps>>>(out, rows, cols);
}
