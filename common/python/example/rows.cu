// Each thread adds up one row of a matrix. The file has no main(), because rows.py launches it.

__global__ void row_sums(const float* x, float* out, int rows, int cols) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int col = 0; col < cols; ++col) sum += x[row * cols + col];
  out[row] = sum;
}
