// The implicit GEMMs on Hopper's tensor cores: chapter 04's gathering loop, with Patches as its A.
//
// So the patches never enter shared memory. Each lane gathers its own fragments from the input,
// several channels to a load where the layout allows it.

#include "04_column_major/shared/gathering_loop.cuh"
#include "06_im2col_conv/lib/hopper/hopper.hpp"
#include "06_im2col_conv/lib/sweep.cuh"

namespace course::hopper {

using conv::Corners, conv::Patches, conv::Taps;

static bool channels_come_in_fours(const ConvOptions& options, const float* in) {
  return options.layout == Layout::kNhwc &&
         gemm::Matrices<const float>{in, options.shape.c}.rows_are_aligned();
}

void sweep(const Schedule& schedule, const conv::Sweep& sweep, const float* in,
           const float* filters, const float* bias, float* out, void* workspace,
           cudaStream_t stream) {
  const ConvShape& z = sweep.options.shape;
  using A = Patches<Corners, Taps>;
  const Gathered<A, Neighbours::kAlongK> patches{
      patches_of(sweep, in), channels_come_in_fours(sweep.options, in) && z.c % A::kRun == 0};
  launch(schedule, patches, gathered<Neighbours::kAlongK>({filters, z.taps()}, z.k, z.taps()),
         conv::IntoPixels(sweep, out, bias), workspace, stream);
}

void filter_gradient(const Schedule& schedule, const ConvOptions& options,
                     const float* out_gradient, const float* in, float* gradient, void* workspace,
                     cudaStream_t stream) {
  const ConvShape& z = options.shape;
  const Gathered<Patches<Taps, Corners>, Neighbours::kAcrossLines> patches{
      {z, options.layout, in}, channels_come_in_fours(options, in)};
  launch(schedule, patches,
         gathered<Neighbours::kAcrossLines>({out_gradient, z.k}, z.k, z.patches()),
         EitherWay{{{gradient, z.taps()}, z.k, 1, 0}, true}, workspace, stream);
}

}  // namespace course::hopper
