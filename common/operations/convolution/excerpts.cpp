// This file describes a convolution's tensors, so that excerpts of them can be shown.

#include "common/operations/convolution/excerpts.hpp"

#include <algorithm>

namespace course {

static ArrayShape shape_in_layout(std::string name, Layout layout,
                                  std::vector<ArrayShape::Axis> in_nchw) {
  if (layout == Layout::kNhwc) std::rotate(in_nchw.begin() + 1, in_nchw.begin() + 2, in_nchw.end());
  return {std::move(name), std::move(in_nchw), layout == Layout::kNhwc};
}

ArrayShape shape_of_pictures(std::string name, const ConvShape& z, Layout layout) {
  return shape_in_layout(std::move(name), layout, {{"n", z.n}, {"c", z.c}, {"y", z.h}, {"x", z.w}});
}

ArrayShape shape_of_output(const Convolved& convolved) {
  const ConvShape& z = convolved.shape;
  const int window = convolved.pooled ? 2 : 1;
  return shape_in_layout("out", convolved.layout,
                         {{"n", z.n}, {"k", z.k}, {"p", z.p() / window}, {"q", z.q() / window}});
}

std::vector<Excerpt> inputs_behind(const Convolved& convolved, Coordinates output) {
  // More channels would make the message too long.
  constexpr int kMostChannels = 3;
  const ConvShape& z = convolved.shape;
  const int window = convolved.pooled ? 2 : 1;
  Coordinates focus = std::move(output);
  // The input's window is centred on the middle of the patch.
  focus["y"] = window * focus["p"] * z.stride_h - z.pad_h + (z.span_h() - 1) / 2;
  focus["x"] = window * focus["q"] * z.stride_w - z.pad_w + (z.span_w() - 1) / 2;

  const ArrayShape pictures = shape_of_pictures("in", z, convolved.layout);
  const ArrayShape filters = shape_in_layout("filters", convolved.layout,
                                             {{"k", z.k}, {"c", z.c}, {"r", z.r}, {"s", z.s}});
  std::vector<Excerpt> inputs;
  for (int c = 0; c < std::min(z.c, kMostChannels); ++c) {
    focus["c"] = c;
    inputs.push_back(excerpt_of(pictures, convolved.in, focus));
    inputs.push_back(excerpt_of(filters, convolved.filters, focus));
  }
  if (convolved.bias) inputs.push_back(excerpt_of({"bias", {{"k", z.k}}}, convolved.bias, focus));
  return inputs;
}

}  // namespace course
