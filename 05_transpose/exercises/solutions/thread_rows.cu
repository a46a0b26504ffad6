// The foot of the challenge's ladder: a thread for each row. Slow on purpose.
//
// Its stores coalesce, but 8192 threads are far too few to hide the wait for memory.

__global__ void thread_rows(const float* in, float* out, int rows, int cols) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  for (int col = 0; col < cols; ++col) out[col * rows + row] = in[row * cols + col];
}

void transpose_thread_rows(const float* in, float* out, int rows, int cols) {
  thread_rows<<<(rows + 1023) / 1024, 1024>>>(in, out, rows, cols);
}
