// This file runs a convolution as an implicit GEMM. The layout decides which way round the product
// is taken, so that neighbours in a row of the product are neighbours in the output.

#include "06_im2col_conv/lib/forward_pass.cuh"
#include "06_im2col_conv/lib/hopper/hopper.hpp"

namespace course::conv {

ForwardPass::ForwardPass(const ConvOptions& options)
    : ForwardPass(options, options.shape.p(), options.shape.q(),
                  {options.layout, options.shape.k, options.shape.p(), options.shape.q()}) {}

ForwardPass::ForwardPass(const ConvOptions& options, int p, int q, const Strides& out)
    : options(options), p(p), q(q), out(out) {
  const int k = options.shape.k, taps = options.shape.taps();
  const bool is_nhwc = options.layout == Layout::kNhwc;
  plan = is_nhwc ? gemm::make_plan(patches(), k, taps, 1, options.tuning, options.math)
                 : gemm::make_plan(k, patches(), taps, 1, options.tuning, options.math);
  using hopper::Stores;
  const Stores into_pixels = k % 4 == 0 ? Stores::kWide : Stores::kScattered;
  const hopper::Access access{has_channels_in_fours(options),
                              is_nhwc ? into_pixels : Stores::kTransposed};
  schedule = hopper::if_faster({patches(), k, taps}, access, plan, options.math, options.tuning);
}

std::size_t ForwardPass::workspace_bytes() const {
  return schedule ? schedule->workspace_bytes() : plan.workspace_bytes();
}

void ForwardPass::launch(const float* in, const float* filters, const float* bias, float* first_out,
                         void* workspace, cudaStream_t stream) const {
  if (schedule) return hopper::forward(*this, in, filters, bias, first_out, workspace, stream);
  const auto patches = patches_of(*this, in);
  const gemm::LinesAreRows<> weights{{filters, options.shape.taps()}, options.shape.k};
  if (options.layout == Layout::kNhwc) {
    gemm::launch<true>(plan, patches, weights, IntoPixels(*this, first_out, bias), workspace,
                       stream);
  } else {
    gemm::launch<true>(plan, weights, patches, IntoPlanes(*this, first_out, bias), workspace,
                       stream);
  }
}

}  // namespace course::conv
