// Exercise: MEC through the GEMM library.
//
// The input is lowered for you. Describe its overlapping windows to chapter 04's sgemm, by a
// leading dimension and batches, so that one call makes the whole output, in NPQK. The filters are
// KRSC, and `bias`, unless it is null, is yours to add.
//
// Grade it with: ./course check 07 gemms

#include <course/gemm.hpp>  // Its options are in 01_cpu_gemm/lib/include/course/gemm_options.hpp.

#include "07_mec/exercises/given/lower.cuh"  // It fills lowered[n][q][y][s·c], y over the padded height.

void conv_gemms(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  const int strip = (z.h + 2 * z.pad_h) * z.s * z.c;
  lower<<<(z.n * z.q() * strip + 255) / 256, 256>>>(z, in, lowered);

  // TODO: with {.splits = 1}, it needs no workspace of its own.
  // course::sgemm({...}, lowered, filters, out, {}, nullptr, {.splits = 1});
}
