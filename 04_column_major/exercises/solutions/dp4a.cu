// Chapter 03's tiled kernel, with words for floats. Unsigned sums wrap around harmlessly.

#include "04_column_major/exercises/given/bytes.cuh"  // Input, Output and Rescale.

constexpr int kTile = 16;

__global__ void dp4a(Input a, Input b, Output c, unsigned a_offset, unsigned b_offset,
                     Rescale rescale) {
  __shared__ unsigned a_tile[kTile][kTile], b_tile[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, k = a.cols;
  const int row = blockIdx.y * kTile + y, col = blockIdx.x * kTile + x;

  unsigned products = 0, of_a = 0, of_b = 0;
  for (int start = 0; start < k; start += 4 * kTile) {
    unsigned a_word = 0, b_word = 0;
    for (int byte = 0; byte < 4; ++byte) {
      a_word |= a.or_zero(row, start + 4 * x + byte) << 8 * byte;
      b_word |= b.or_zero(start + 4 * y + byte, col) << 8 * byte;
    }
    a_tile[y][x] = a_word;
    b_tile[y][x] = b_word;
    __syncthreads();  // The tiles are whole.

    for (int i = 0; i < kTile; ++i) {
      products = __dp4a(a_tile[y][i], b_tile[i][x], products);
      of_a = __dp4a(a_tile[y][i], 0x01010101U, of_a);
      of_b = __dp4a(b_tile[i][x], 0x01010101U, of_b);
    }
    __syncthreads();  // Everyone has finished with them.
  }
  const unsigned sum = products + b_offset * of_a + a_offset * of_b + k * a_offset * b_offset;
  if (row < c.rows && col < c.cols) c.at(row, col) = rescale(static_cast<int>(sum));
}

// There is no workspace in this exercise: that pointer is null.
void gemm_dp4a(const std::uint8_t* a, const std::uint8_t* b, std::uint8_t* c, int m, int n, int k,
               bool a_by_columns, bool b_by_columns, bool c_by_columns, int a_offset, int b_offset,
               int c_offset, int c_mult, int c_shift, void* /*workspace*/) {
  const dim3 grid((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  dp4a<<<grid, dim3(kTile, kTile)>>>(Input{a, m, k, a_by_columns}, Input{b, k, n, b_by_columns},
                                     Output{c, m, n, c_by_columns}, a_offset, b_offset,
                                     Rescale{c_offset, c_mult, c_shift});
}
