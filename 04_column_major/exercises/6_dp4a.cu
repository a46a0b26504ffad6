// Exercise: the 8-bit product again, with four products in one instruction.
//
// __dp4a(x, y, sum) adds the dot product of the four bytes of x and the four of y. A byte plus its
// offset is no longer a byte, so the offsets have to be dealt with after the loop.
//
// Grade it with: ./course check 04 dp4a

#include "04_column_major/exercises/given/bytes.cuh"  // Input, Output and Rescale.

constexpr int kTile = 16;

__global__ void dp4a(Input a, Input b, Output c, unsigned a_offset, unsigned b_offset,
                     Rescale rescale) {
  // TODO: pack four bytes along K into a word, with a.or_zero(row, col), and multiply words.
  // TODO: with sum = Σ (a + a_offset) · (b + b_offset), set c.at(row, col) = rescale(sum).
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
