#pragma once

// Products of narrow numbers on the GPU's tensor cores. gemm_options.hpp has the meaning of the
// options, whose `math` is not used here. As sgemm does, these only launch, and they throw alike.
//
// They are fastest when each stored row starts on 16 bytes, and K is the stored direction of both
// operands, as with row-major order and op_b = kTranspose. BF16 on Hopper needs only the first. Any
// other operand is first copied into that form, and the workspace has room for that.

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

// Exact. The options' alpha must be 1, and their beta 0.
std::size_t u8_gemm_workspace_bytes(const GemmOptions& options);
void u8_gemm(const GemmOptions& options, const Quantization& quantization, const std::uint8_t* a,
             const std::uint8_t* b, std::uint8_t* c, Workspace workspace,
             cudaStream_t stream = nullptr, const GpuTuning& tuning = {});

}  // namespace course
