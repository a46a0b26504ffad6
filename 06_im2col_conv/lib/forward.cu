// Convolution as an implicit GEMM. The layout decides which way round the product is taken, so that
// neighbours in a row of the product are neighbours in the output.

#include "06_im2col_conv/lib/hopper/hopper.hpp"
#include "06_im2col_conv/lib/sweep.cuh"

namespace course::conv {
namespace {

gemm::Plan plan_of(const Sweep& sweep) {
  const ConvOptions& options = sweep.options;
  const int patches = sweep.patches(), k = options.shape.k, taps = options.shape.taps();
  return options.layout == Layout::kNhwc
             ? gemm::make_plan(patches, k, taps, 1, options.tuning, options.math)
             : gemm::make_plan(k, patches, taps, 1, options.tuning, options.math);
}

// 0 if the sweep is to follow its plan. Hopper's kernel takes only an ordinary convolution.
std::size_t wgmma_bytes(const Sweep& sweep) {
  const ConvOptions& options = sweep.options;
  const ConvShape& z = options.shape;
  if (z.pad_h < 0 || z.pad_w < 0 || sweep.p != z.p() || sweep.q != z.q() ||
      sweep.out != Sweep(options).out)
    return 0;
  return gemm::wgmma_bytes(hopper::SplitConvolution{options}, options.math, z.taps(),
                           options.tuning);
}

}  // namespace

std::size_t Sweep::workspace_bytes() const {
  const gemm::Plan plan = plan_of(*this);
  const std::size_t packed = wgmma_bytes(*this);
  return packed > 0 ? packed : plan.workspace_bytes();
}

void Sweep::launch(const float* in, const float* filters, const float* bias, float* first_out,
                   void* workspace, cudaStream_t stream) const {
  if constexpr (!kSimulated) {
    if (wgmma_bytes(*this) > 0)
      return hopper::SplitConvolution{options}.launch(in, filters, bias, first_out, workspace,
                                                      stream);
  }
  const gemm::Plan plan = plan_of(*this);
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
