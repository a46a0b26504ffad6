// Step 4: in NHWC, copy each patch into a row instead.
//
// The lowered matrix is patches × taps: step 3's transposed, with the taps in the order r, s, c.
// Its product with the transposed filters has a row for each pixel, and that already is NHWC.

#include <algorithm>
#include <course/conv_shape.hpp>
#include <course/gemm.hpp>

using course::ConvShape;

// A thread copies one tap of all the patches in one row of the output. Its neighbours have the
// neighbouring taps, which are neighbours in the input too.
__global__ void lower_to_rows(ConvShape z, const float* __restrict__ in,
                              float* __restrict__ lowered) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int taps = z.taps(), width = z.q();
  const int tap = index % taps, row = index / taps;
  if (row >= z.n * z.p()) return;
  const int c = tap % z.c, s = tap / z.c % z.s, r = tap / (z.c * z.s);
  const int n = row / z.p(), y = row % z.p() * z.stride_h + r - z.pad_h;

  // With a step of 1, the compiler unrolls the loop, and several loads are in flight.
  const int share = (width - 1) / gridDim.y + 1, first = blockIdx.y * share;
  for (int q = first; q < min(width, first + share); ++q) {
    const int x = q * z.stride_w + s - z.pad_w;
    const bool inside = y >= 0 && y < z.h && x >= 0 && x < z.w;
    const std::size_t patch = row * width + q;
    lowered[patch * taps + tap] = inside ? in[((n * z.h + y) * z.w + x) * z.c + c] : 0;
  }
}

static __global__ void start_with_bias(const float* bias, float* out, int count, int filters) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) out[index] = bias[index % filters];
}

static course::GemmOptions product_of(ConvShape z, float beta = 0) {
  return {.op_b = course::Op::kTranspose, .m = z.patches(), .n = z.k, .k = z.taps(), .beta = beta};
}

std::size_t conv_im2col_nhwc_workspace_bytes(ConvShape z) {
  return sizeof(float) * z.patches() * z.taps() + sgemm_workspace_bytes(product_of(z));
}

void conv_im2col_nhwc(ConvShape z, const float* in, const float* filters, const float* bias,
                      float* out, void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  const course::Workspace rest = {lowered + std::size_t{1} * z.patches() * z.taps(),
                                  sgemm_workspace_bytes(product_of(z))};
  const int outputs = z.patches() * z.k;

  const int blocks = static_cast<int>((std::size_t{1} * z.n * z.p() * z.taps() + 255) / 256);
  const int sharers = std::min(z.q(), 1 + 1024 / blocks);  // Too few blocks share out each row.
  lower_to_rows<<<dim3(blocks, sharers), 256>>>(z, in, lowered);
  if (bias) start_with_bias<<<(outputs + 255) / 256, 256>>>(bias, out, outputs, z.k);
  sgemm(product_of(z, bias ? 1 : 0), lowered, filters, out, rest);
}
