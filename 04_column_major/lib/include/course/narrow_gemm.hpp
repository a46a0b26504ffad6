#pragma once

// These functions multiply *narrow* numbers, which are BF16 or bytes, on the GPU's tensor cores.
// gemm_options.hpp explains the options; `math` is not used here. Like sgemm, the functions only
// launch kernels, and they throw the same exceptions.
//
// They are fastest when each stored row starts at a multiple of 16 bytes, and K runs along the
// stored rows of both operands. Row-major order with op_b = kTranspose is an example. BF16 on
// Hopper needs only the first condition. Any other operand is first copied into that form, in the
// workspace.

#include <cuda_bf16.h>

#include <course/gemm.hpp>

namespace course {

// The sums are kept in FP32, and C is rounded once.
std::size_t bf16_gemm_workspace_bytes(const GemmOptions& options);
void bf16_gemm(const GemmOptions& options, const __nv_bfloat16* a, const __nv_bfloat16* b,
               __nv_bfloat16* c, Workspace workspace, cudaStream_t stream = nullptr,
               const GpuTuning& tuning = {});
void bf16_gemm(const GemmOptions& options, const __nv_bfloat16* a, const __nv_bfloat16* b, float* c,
               Workspace workspace, cudaStream_t stream = nullptr, const GpuTuning& tuning = {});

// With sum = Σ (a + a_offset) · (b + b_offset), which must fit in an int,
//
//   c = ((sum + c_offset) · c_mult + half of 2^c_shift) >> c_shift, clamped to 0..255.
struct Quantization {
  int a_offset = 0, b_offset = 0;
  int c_offset = 0, c_mult = 1, c_shift = 0;  // The shift is from 0 to 32.
};

// The result is exact. The options' alpha must be 1, and their beta 0.
std::size_t u8_gemm_workspace_bytes(const GemmOptions& options);
void u8_gemm(const GemmOptions& options, const Quantization& quantization, const std::uint8_t* a,
             const std::uint8_t* b, std::uint8_t* c, Workspace workspace,
             cudaStream_t stream = nullptr, const GpuTuning& tuning = {});

}  // namespace course
