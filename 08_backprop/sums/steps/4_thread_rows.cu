// Step 4: softmax with a thread for each row, as the network has it. Slow on purpose.
//
// That does for ten classes. With thousands, there are too few threads, and the lanes of a warp
// read and write in 32 different rows.

__global__ void thread_rows(const float* scores, float* out, int rows, int cols) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const int first = row * cols, end = first + cols;

  float largest = -INFINITY, total = 0;
  for (int i = first; i < end; ++i) largest = fmaxf(largest, scores[i]);
  for (int i = first; i < end; ++i) total += expf(scores[i] - largest);  // So it cannot overflow.
  for (int i = first; i < end; ++i) out[i] = expf(scores[i] - largest) / total;
}

void softmax_thread_rows(const float* scores, float* out, int rows, int cols) {
  thread_rows<<<(rows + 127) / 128, 128>>>(scores, out, rows, cols);
}
