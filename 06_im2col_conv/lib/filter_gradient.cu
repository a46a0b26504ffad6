// The filters' gradient is dF = dYᵀ·L, where dY is the output's gradient and L is the lowered
// input. That is an implicit GEMM whose K runs over the patches. Its result is small and its K is
// long, so K is nearly always split.

#include "06_im2col_conv/lib/hopper/hopper.hpp"
#include "06_im2col_conv/lib/passes.hpp"
#include "06_im2col_conv/lib/patches.cuh"

namespace course::conv {
namespace {

// Here the input is its own lowered matrix.
std::size_t as_plain_product(const ConvOptions& options, const GradientCall& call) {
  const ConvShape& z = options.shape;
  const GemmOptions product{
      .op_a = Op::kTranspose, .m = z.k, .n = z.taps(), .k = z.patches(), .math = options.math};
  const std::size_t bytes = sgemm_workspace_bytes(product, options.tuning);
  const auto launch = [&](const float* out_gradient, const float* in, float* gradient, float* space,
                          cudaStream_t stream) {
    sgemm(product, out_gradient, in, gradient, {space, bytes}, stream, options.tuning);
  };
  return call.carry_out(bytes, launch);
}

}  // namespace

std::size_t filter_gradient(const ConvOptions& options, const GradientCall& call) {
  if (is_pointwise(options)) return as_plain_product(options, call);
  const ConvShape& z = options.shape;
  const gemm::Plan plan =
      gemm::make_plan(z.k, z.taps(), z.patches(), 1, options.tuning, options.math);
  const hopper::Access access{.wide_loads = has_channels_in_fours(options),
                              .stores = hopper::Stores::kTransposed};
  const std::optional<hopper::Schedule> schedule =
      hopper::if_faster({z.taps(), z.k, z.patches()}, access, plan, options.math, options.tuning);

  const auto launch = [&](const float* out_gradient, const float* in, float* gradient, float* space,
                          cudaStream_t stream) {
    const float* matrix = GradientMatrix{options}.from(out_gradient, space, stream);
    space += GradientMatrix{options}.floats();
    if (schedule)
      return hopper::filter_gradient(*schedule, options, matrix, in, gradient, space, stream);
    gemm::launch<true>(plan, gemm::LinesAreColumns({matrix, z.k}, z.k),
                       Patches<Taps, Corners>(z, options.layout, in),
                       gemm::PlusBias(gradient, z.taps(), nullptr), space, stream);
  };
  const std::size_t for_sums = schedule ? schedule->workspace_bytes() : plan.workspace_bytes();
  return call.carry_out(GradientMatrix{options}.floats() * sizeof(float) + for_sums, launch);
}

}  // namespace course::conv
