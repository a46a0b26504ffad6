// The gathering loop computes the forward pass and the input's gradient as products with a row for
// each patch and a column for each filter. K runs over the taps.

#include "06_im2col_conv/lib/forward_pass.cuh"
#include "06_im2col_conv/lib/hopper/patches.cuh"

namespace course::hopper {
namespace {

// The input's gradient needs the filters flipped (see flipping.cu). This operand B reads them
// backwards where they lie, so that no flipped copy is needed. Its lines are a FlippedView's
// filters.
struct FlippedFilters {
  __device__ bool is_inside(unsigned /*line*/, const conv::Position& /*step*/) const {
    return true;
  }
  __device__ const float* entry(unsigned line, const conv::Position& step) const {
    return filters + (first + line + step.offset);
  }
  static __device__ conv::Position of_lane(const conv::Position& step, int lane, bool /*whole*/) {
    return conv::from_lane<false>(step, lane);
  }

  const float* filters;
  int first;
  Matrix::Strided lines;
  conv::Taps along_k;
};

using Filters = OneOf<Gathered<Matrix, Neighbours::kAlongK>,
                      Gathered<FlippedFilters, Neighbours::kAcrossLines>>;

void launch_forward(const conv::ForwardPass& pass, const float* in, const Filters& filters,
                    const float* bias, float* out, void* workspace, cudaStream_t stream) {
  const Gathered<conv::Patches<conv::Corners, conv::Taps>, Neighbours::kAlongK> patches{
      patches_of(pass, in), run_of_channels(pass.options.layout, in, pass.options.shape.c)};
  launch(pass.schedule.value(), patches, filters, conv::IntoPixels(pass, out, bias), workspace,
         stream);
}

}  // namespace

void forward(const conv::ForwardPass& pass, const float* in, const float* filters,
             const float* bias, float* out, void* workspace, cudaStream_t stream) {
  const ConvShape& z = pass.options.shape;
  launch_forward(pass, in,
                 Filters(gathered<Neighbours::kAlongK>({filters, z.taps()}, z.k, z.taps())), bias,
                 out, workspace, stream);
}

void forward_flipped(const conv::ForwardPass& pass, const float* in, const float* filters,
                     const conv::FlippedView& view, float* out, void* workspace,
                     cudaStream_t stream) {
  const ConvShape& z = pass.options.shape;
  // These taps step through the filters, and not through a picture, so they have no dilation.
  conv::Taps taps(z, pass.options.layout);
  taps.in = view.backwards;
  taps.dilation_h = taps.dilation_w = 1;
  const Gathered<FlippedFilters, Neighbours::kAcrossLines> flipped{
      {filters, view.first, {z.k, static_cast<unsigned>(view.backwards.outer)}, taps},
      run_of_channels(pass.options.layout, filters, z.k)};
  launch_forward(pass, in, Filters(flipped), nullptr, out, workspace, stream);
}

}  // namespace course::hopper
