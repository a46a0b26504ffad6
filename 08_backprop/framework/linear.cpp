#include "08_backprop/framework/linear.hpp"

#include <algorithm>
#include <course/cpu_gemm.hpp>

namespace course::backprop {
namespace {

Product gemm(const GemmOptions& options, bool on_gpu) {
  return {on_gpu ? sgemm_workspace_bytes(options) : cpu_sgemm_workspace_bytes(options),
          [=](const float* a, const float* b, float* c, Workspace space, cudaStream_t stream) {
            on_gpu ? sgemm(options, a, b, c, space, stream) : cpu_sgemm(options, a, b, c, space);
          }};
}

// W is stored with a row for each output, as filters are, so it is the transpose of step 1's.
GemmOptions dense(const ConvShape& z, ConvPass pass) {
  const int batch = z.n, inputs = z.taps(), outputs = z.k;
  switch (pass) {
    case ConvPass::kForward:  // A·Wᵀ
      return {.op_b = Op::kTranspose, .m = batch, .n = outputs, .k = inputs};
    case ConvPass::kInputGradient:  // δ·W
      return {.m = batch, .n = inputs, .k = outputs};
    default:  // δᵀ·A
      return {.op_a = Op::kTranspose, .m = outputs, .n = inputs, .k = batch};
  }
}

Product convolution(const ConvOptions& z, ConvPass pass, bool on_gpu) {
  return {on_gpu ? conv_workspace_bytes(z, pass) : cpu_conv_workspace_bytes(z, pass),
          [=](const float* a, const float* b, float* c, Workspace space, cudaStream_t stream) {
            switch (pass) {
              case ConvPass::kForward:
                return on_gpu ? convolve(z, a, b, nullptr, c, space, stream)
                              : cpu_convolve(z, a, b, nullptr, c, space);
              case ConvPass::kInputGradient:
                return on_gpu ? conv_input_gradient(z, a, b, c, space, stream)
                              : cpu_conv_input_gradient(z, a, b, c, space);
              default:
                return on_gpu ? conv_filter_gradient(z, a, b, c, space, stream)
                              : cpu_conv_filter_gradient(z, a, b, c, space);
            }
          }};
}

}  // namespace

Product product_of(const Layer& layer, ConvPass pass, bool on_gpu) {
  return layer.dense
             ? gemm(dense(layer.shape, pass), on_gpu)
             : convolution({.shape = layer.shape, .layout = Layout::kNhwc, .math = Math::kSplit},
                           pass, on_gpu);
}

// A bias is the weight of an input that is always 1. So its gradient is the sum of δ's rows. A
// convolution's δ is too tall and narrow to share out well, so its pictures are added up first.
Product bias_product_of(const Layer& layer, bool on_gpu) {
  const ConvShape& z = layer.shape;
  const int pixels = z.p() * z.q(), floats = pixels * z.k;
  Product pictures = gemm({.m = 1, .n = floats, .k = z.n}, on_gpu);
  if (pixels == 1) return pictures;
  const Product rows = gemm({.m = 1, .n = z.k, .k = pixels}, on_gpu);
  const std::size_t bytes = std::max(pictures.workspace_bytes, rows.workspace_bytes);
  return {floats * sizeof(float) + bytes, [=](const float* ones, const float* delta, float* c,
                                              Workspace space, cudaStream_t stream) {
            auto* const subtotals = static_cast<float*>(space.data);
            pictures.run(ones, delta, subtotals, {subtotals + floats, bytes}, stream);
            rows.run(ones, subtotals, c, {subtotals + floats, bytes}, stream);
          }};
}

}  // namespace course::backprop
