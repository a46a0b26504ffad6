// Exercise: leave the arithmetic to the GEMM library.
//
// The input is lowered for you, a patch to a row. The filters are KRSC and the output is NPQK. One
// call of chapter 04's sgemm is the convolution; `bias`, unless it is null, is yours to add.
//
// Grade it with: ./course check 06 im2col

#include <course/gemm.hpp>  // Its options are in 01_cpu_gemm/lib/include/course/gemm_options.hpp.

#include "06_im2col_conv/exercises/given/lower.cuh"

using course::ConvShape;

void conv_im2col(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                 void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  lower(z, in, lowered);

  // TODO: with {.splits = 1}, it needs no workspace of its own.
  // course::sgemm({.m = ..., .n = ..., .k = ...}, ..., ..., out, {}, nullptr, {.splits = 1});
}
