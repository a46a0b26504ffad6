// Step 2: step 1 on the GPU. There are N·P small GEMMs, of Q rows each, straight into NHWC.
//
// They are all one call, with two levels of stride. Nothing has to be reordered, but a narrow
// picture fills only a part of each GEMM's tile.

#include <algorithm>
#include <course/gemm.hpp>

#include "strips.hpp"

// A thread copies one place of all the strips of one picture. Its neighbours have the neighbouring
// places, which are neighbours in the input too.
__global__ void lower_strips(ConvShape z, const float* __restrict__ in, float* __restrict__ lowered,
                             std::int64_t strip) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::int64_t n = index / strip, place = index % strip;
  if (n >= z.n) return;
  const int y = place / (z.s * z.c) - z.pad_h, in_row = place % (z.s * z.c);
  const int s = in_row / z.c, c = in_row % z.c, width = z.q();

  // With a step of 1, the compiler unrolls the loop, and several loads are in flight.
  const int share = (width - 1) / gridDim.y + 1, first = blockIdx.y * share;
  for (int q = first; q < min(width, first + share); ++q) {
    const int x = q * z.stride_w + s - z.pad_w;
    const bool inside = y >= 0 && y < z.h && x >= 0 && x < z.w;
    lowered[(n * width + q) * strip + place] = inside ? in[((n * z.h + y) * z.w + x) * z.c + c] : 0;
  }
}

void lower_to_strips(ConvShape z, const float* in, float* lowered) {
  const int blocks = static_cast<int>((z.n * strip_floats(z) + 255) / 256);
  const int sharers = std::min(z.q(), 1 + 1024 / blocks);  // Too few blocks share out the strips.
  lower_strips<<<dim3(blocks, sharers), 256>>>(z, in, lowered, strip_floats(z));
}

static __global__ void start_with_bias(const float* bias, float* out, int count, int filters) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) out[index] = bias[index % filters];
}

std::size_t conv_np_gemms_workspace_bytes(ConvShape z) { return sizeof(float) * lowered_floats(z); }

void conv_np_gemms(ConvShape z, const float* in, const float* filters, const float* bias,
                   float* out, void* workspace) {
  float* lowered = static_cast<float*>(workspace);
  lower_to_strips(z, in, lowered);
  const int outputs = z.patches() * z.k, out_row = z.q() * z.k;
  if (bias) start_with_bias<<<(outputs + 255) / 256, 256>>>(bias, out, outputs, z.k);

  const course::GemmOptions products = {
      .op_b = course::Op::kTranspose,
      .m = z.q(),
      .n = z.k,
      .k = z.taps(),
      .beta = bias ? 1.0F : 0.0F,
      .lda = strip_floats(z),
      .batch = {z.p(), window_step(z), 0, out_row},
      .outer_batch = {z.n, z.q() * strip_floats(z), 0, z.p() * out_row}};
  sgemm(products, lowered, filters, out, {}, nullptr, {.splits = 1});  // Splitting K costs memory.
}
