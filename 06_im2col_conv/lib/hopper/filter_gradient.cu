// The gathering loop computes the filters' gradient as a product with a row for each tap and a
// column for each filter. K runs over the patches. The gradient is stored filter by filter, so the
// epilogue transposes the product.

#include "06_im2col_conv/lib/hopper/patches.cuh"

namespace course::hopper {

void filter_gradient(const Schedule& schedule, const ConvOptions& options,
                     const float* out_gradient, const float* in, float* gradient, void* workspace,
                     cudaStream_t stream) {
  const ConvShape& z = options.shape;
  const Gathered<conv::Patches<conv::Taps, conv::Corners>, Neighbours::kAcrossLines> patches{
      {z, options.layout, in}, run_of_channels(options.layout, in, z.c)};
  launch(schedule, patches,
         gathered<Neighbours::kAcrossLines>({out_gradient, z.k}, z.k, z.patches()),
         MaybeTransposed{{{gradient, z.taps()}, z.k, 1, 0}, true}, workspace, stream);
}

}  // namespace course::hopper
