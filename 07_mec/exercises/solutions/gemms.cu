// A GEMM for each picture and output row. Its rows are the windows of that picture's strips.

#include <course/gemm.hpp>  // Its options are in 01_cpu_gemm/lib/include/course/gemm_options.hpp.

#include "07_mec/exercises/given/lower.cuh"  // It fills lowered[n][q][y][s·c], y over the padded height.

__global__ void start_with_bias(const float* bias, float* out, int count, int filters) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) out[index] = bias[index % filters];
}

void conv_gemms(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  const int strip = (z.h + 2 * z.pad_h) * z.s * z.c;
  lower<<<(z.n * z.q() * strip + 255) / 256, 256>>>(z, in, lowered);
  const int outputs = z.patches() * z.k, out_row = z.q() * z.k;
  if (bias) start_with_bias<<<(outputs + 255) / 256, 256>>>(bias, out, outputs, z.k);

  const course::GemmOptions products = {
      .op_b = course::Op::kTranspose,
      .m = z.q(),
      .n = z.k,
      .k = z.taps(),
      .beta = bias ? 1.0F : 0.0F,
      .lda = strip,
      .batch = {.count = z.p(), .stride_a = z.stride_h * z.s * z.c, .stride_c = out_row},
      .outer_batch = {.count = z.n, .stride_a = z.q() * strip, .stride_c = z.p() * out_row}};
  course::sgemm(products, lowered, filters, out, {}, nullptr, {.splits = 1});
}
