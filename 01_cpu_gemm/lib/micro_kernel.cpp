// One template is compiled for each instruction set. The program chooses among them when it starts,
// so one executable runs on any processor, and still uses its widest registers.

#include "01_cpu_gemm/lib/micro_kernel.hpp"

#include <cstring>

namespace course {
namespace {

// These are SIMD registers, in which + and * work on all the floats at once. Both g++ and clang++
// know them.
using Floats4 = float __attribute__((vector_size(16)));
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

// The tile is kRows rows of two registers. Each trip loads 2 registers of B and kRows floats of A,
// and does 2 · kRows multiply-adds with them, so arithmetic outweighs loading.
template <class Register, int kRows>
[[gnu::always_inline]] inline void multiply(int depth, const float* a, const float* b, float alpha,
                                            float beta, float* tile, std::int64_t row_length) {
  constexpr int kLanes = sizeof(Register) / sizeof(float);
  Register sums[kRows][2] = {};
  for (int row = 0; row < kRows; ++row) {  // C then arrives while we multiply.
    __builtin_prefetch(tile + row * row_length);
    __builtin_prefetch(tile + row * row_length + 2 * kLanes - 1);
  }

#pragma GCC unroll 4
  for (int i = 0; i < depth; ++i, a += kRows, b += 2 * kLanes) {
    Register left, right;
    std::memcpy(&left, b, sizeof(Register));  // Compiles to one load.
    std::memcpy(&right, b + kLanes, sizeof(Register));
#pragma GCC unroll 16
    for (int row = 0; row < kRows; ++row) {
      sums[row][0] += a[row] * left;
      sums[row][1] += a[row] * right;
    }
  }

#pragma GCC unroll 16
  for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      float* c = tile + row * row_length + half * kLanes;
      Register old = {};
      if (beta != 0) std::memcpy(&old, c, sizeof(Register));
      const Register result = alpha * sums[row][half] + beta * old;
      std::memcpy(c, &result, sizeof(Register));
    }
  }
}

// This fits in 16 registers: 12 for the tile, 2 for B, and 2 for A.
void multiply_portable(int depth, const float* a, const float* b, float alpha, float beta,
                       float* tile, std::int64_t row_length) {
  multiply<Floats4, 6>(depth, a, b, alpha, beta, tile, row_length);
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void multiply_avx2(int depth, const float* a, const float* b,
                                               float alpha, float beta, float* tile,
                                               std::int64_t row_length) {
  multiply<Floats8, 6>(depth, a, b, alpha, beta, tile, row_length);
}

// AVX-512 has 32 registers, so the tile can be taller too.
[[gnu::target("avx512f")]] void multiply_avx512(int depth, const float* a, const float* b,
                                                float alpha, float beta, float* tile,
                                                std::int64_t row_length) {
  multiply<Floats16, 12>(depth, a, b, alpha, beta, tile, row_length);
}
#endif

}  // namespace

const std::vector<MicroKernel>& micro_kernels() {
  static const std::vector<MicroKernel> kernels = [] {
    // The numbers are a MicroKernel's rows, cols, block_depth and block_width.
    std::vector<MicroKernel> found;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
      found.push_back({"AVX-512", 12, 32, 384, 512, multiply_avx512});
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      found.push_back({"AVX2", 6, 16, 384, 160, multiply_avx2});
    }
#endif
    found.push_back({"portable", 6, 8, 256, 192, multiply_portable});
    return found;
  }();
  return kernels;
}

}  // namespace course
