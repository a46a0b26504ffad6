// Exercise: fit into the register file.
//
// This kernel asks for four blocks on each multiprocessor, which has 65,536 registers. Work out how
// many that leaves a thread, and then how large a square can be without spilling. Keep the four
// blocks. It takes nvcc to count registers: ./course nvcc installs it.
//
// Grade it with: ./course check 03 registers

#include "03_tiled_shared/exercises/given/any_square.cuh"

constexpr int kSquare = 8;          // TODO
constexpr int kBlocksTogether = 4;  // On one multiprocessor.

__global__ void __launch_bounds__(256, kBlocksTogether)
    registers(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply_in_squares<kSquare>(a, b, c, m, n, k);
}

void gemm_registers(const float* a, const float* b, float* c, int m, int n, int k) {
  constexpr int kTile = 16 * kSquare;
  registers<<<((m + kTile - 1) / kTile) * ((n + kTile - 1) / kTile), 256>>>(a, b, c, m, n, k);
}
