// 65,536 registers for 4 × 256 threads are 64 each. An 8×8 square needs them all for its sums. A
// 4×4 one needs 16, and 8 for its operands, which leaves room for indices and pointers.

#include "03_tiled_shared/exercises/given/any_square.cuh"

constexpr int kSquare = 4;
constexpr int kBlocksTogether = 4;  // On one multiprocessor.

__global__ void __launch_bounds__(256, kBlocksTogether)
    registers(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply_in_squares<kSquare>(a, b, c, m, n, k);
}

void gemm_registers(const float* a, const float* b, float* c, int m, int n, int k) {
  constexpr int kTile = 16 * kSquare;
  registers<<<((m + kTile - 1) / kTile) * ((n + kTile - 1) / kTile), 256>>>(a, b, c, m, n, k);
}
