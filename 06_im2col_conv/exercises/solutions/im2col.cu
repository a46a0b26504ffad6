// out = lowered · filtersᵀ. With a bias, the output starts as that, and beta = 1 keeps it.

#include <course/gemm.hpp>  // Its options are in 01_cpu_gemm/lib/include/course/gemm_options.hpp.

#include "06_im2col_conv/exercises/given/lower.cuh"

using course::ConvShape;

__global__ void start_with_bias(const float* bias, float* out, int count, int filters) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) out[index] = bias[index % filters];
}

void conv_im2col(ConvShape z, const float* in, const float* filters, const float* bias, float* out,
                 void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  lower(z, in, lowered);
  const int outputs = z.patches() * z.k;
  if (bias) start_with_bias<<<(outputs + 255) / 256, 256>>>(bias, out, outputs, z.k);

  const course::GemmOptions product = {.op_b = course::Op::kTranspose,
                                       .m = z.patches(),
                                       .n = z.k,
                                       .k = z.taps(),
                                       .beta = bias ? 1.0F : 0.0F};
  course::sgemm(product, lowered, filters, out, {}, nullptr, {.splits = 1});
}
