// This file gives the arrays, the benchmark's layers, the test sizes and the check of a
// convolution. It also reads and prints a convolution's size.

#include "common/operations/convolution/problem.hpp"

#include <fmt/format.h>

#include <map>

#include "common/operations/convolution/reference.hpp"
#include "common/support/text.hpp"

namespace course {

// A named layer, such as cv1, has this batch size unless the user gives another.
constexpr int kUsualBatch = 32;

Call Convolution::bind(std::function<Function> function) {
  return [function = std::move(function)](const Operands& x) {
    function(sizes(x.shape), x.input<float>(0), x.input<float>(1),
             x.inputs.size() > 2 ? x.input<float>(2) : nullptr, x.result<float>(), x.workspace);
  };
}

WorkspaceSize Convolution::bind_workspace(std::function<WorkspaceBytes> bytes) {
  return [bytes = std::move(bytes)](const Operands& x) { return bytes(sizes(x.shape)); };
}

ConvShape Convolution::sizes(const Shape& s) {
  ConvShape z{.n = s[0],
              .c = s[1],
              .h = s[2],
              .w = s[3],
              .k = s[4],
              .r = s[5],
              .s = s[6],
              .stride_h = s[7],
              .stride_w = s[8],
              .pad_h = s[9],
              .pad_w = s[10]};
  if (s.size() == 13) {
    z.dilation_h = s[11];
    z.dilation_w = s[12];
  }
  return z;
}

Shape Convolution::shape(const ConvShape& z) {
  Shape shape = {z.n, z.c, z.h, z.w, z.k, z.r, z.s, z.stride_h, z.stride_w, z.pad_h, z.pad_w};
  if (z.is_dilated()) shape.insert(shape.end(), {z.dilation_h, z.dilation_w});
  return shape;
}

namespace {

// A SquareLayer has square pictures and square filters.
struct SquareLayer {
  int side, channels, filter_side, filters;
  int stride = 1;
};

Shape unpadded(int batch, const SquareLayer& x) {
  return Convolution::shape({.n = batch,
                             .c = x.channels,
                             .h = x.side,
                             .w = x.side,
                             .k = x.filters,
                             .r = x.filter_side,
                             .s = x.filter_side,
                             .stride_h = x.stride,
                             .stride_w = x.stride});
}

// Padding of half a filter keeps the picture's size, if the stride is 1.
Shape padded(int batch, const SquareLayer& x) {
  ConvShape z = Convolution::sizes(unpadded(batch, x));
  z.pad_h = z.pad_w = x.filter_side / 2;
  return Convolution::shape(z);
}

}  // namespace

std::vector<Shape> Convolution::benchmark_layers(int batch) {
  return {
      unpadded(batch, {.side = 227, .channels = 3, .filter_side = 11, .filters = 96, .stride = 4}),
      unpadded(batch, {.side = 231, .channels = 3, .filter_side = 11, .filters = 96, .stride = 4}),
      unpadded(batch, {.side = 227, .channels = 3, .filter_side = 7, .filters = 64, .stride = 2}),
      unpadded(batch, {.side = 224, .channels = 64, .filter_side = 7, .filters = 64, .stride = 2}),
      unpadded(batch, {.side = 24, .channels = 96, .filter_side = 5, .filters = 256}),
      unpadded(batch, {.side = 12, .channels = 256, .filter_side = 3, .filters = 512}),
      unpadded(batch, {.side = 224, .channels = 3, .filter_side = 3, .filters = 64}),
      unpadded(batch, {.side = 112, .channels = 64, .filter_side = 3, .filters = 128}),
      unpadded(batch, {.side = 56, .channels = 64, .filter_side = 3, .filters = 64}),
      unpadded(batch, {.side = 28, .channels = 128, .filter_side = 3, .filters = 128}),
      unpadded(batch, {.side = 14, .channels = 256, .filter_side = 3, .filters = 256}),
      unpadded(batch, {.side = 7, .channels = 512, .filter_side = 3, .filters = 512}),
  };
}

std::vector<Shape> Convolution::residual_layers(int batch) {
  return {
      padded(batch, {.side = 224, .channels = 3, .filter_side = 7, .filters = 64, .stride = 2}),
      padded(batch, {.side = 56, .channels = 64, .filter_side = 3, .filters = 64}),
      padded(batch, {.side = 28, .channels = 128, .filter_side = 3, .filters = 128}),
      padded(batch, {.side = 14, .channels = 256, .filter_side = 3, .filters = 256}),
      padded(batch, {.side = 7, .channels = 512, .filter_side = 3, .filters = 512}),
      padded(batch, {.side = 56, .channels = 128, .filter_side = 3, .filters = 128, .stride = 2}),
      padded(batch, {.side = 28, .channels = 256, .filter_side = 3, .filters = 256, .stride = 2}),
      padded(batch, {.side = 56, .channels = 64, .filter_side = 1, .filters = 256}),
      padded(batch, {.side = 28, .channels = 512, .filter_side = 1, .filters = 128}),
      padded(batch, {.side = 14, .channels = 256, .filter_side = 1, .filters = 1024}),
      padded(batch, {.side = 7, .channels = 2048, .filter_side = 1, .filters = 512}),
      padded(batch, {.side = 56, .channels = 256, .filter_side = 1, .filters = 512, .stride = 2}),
  };
}

std::vector<Shape> Convolution::other_layers() {
  return {
      // These layers are from VGG.
      padded(16, {.side = 224, .channels = 3, .filter_side = 3, .filters = 64}),
      padded(8, {.side = 112, .channels = 128, .filter_side = 3, .filters = 128}),
      padded(8, {.side = 28, .channels = 512, .filter_side = 3, .filters = 512}),
      // These layers are from U-Nets.
      padded(1, {.side = 256, .channels = 64, .filter_side = 3, .filters = 64}),
      padded(2, {.side = 64, .channels = 320, .filter_side = 3, .filters = 320}),
      padded(2, {.side = 8, .channels = 1280, .filter_side = 3, .filters = 1280}),
      // These layers are from networks for CIFAR.
      padded(128, {.side = 32, .channels = 16, .filter_side = 3, .filters = 16}),
      padded(128, {.side = 16, .channels = 128, .filter_side = 3, .filters = 128}),
      // These layers have 5×5 filters.
      padded(32, {.side = 27, .channels = 96, .filter_side = 5, .filters = 256}),
      padded(64, {.side = 28, .channels = 32, .filter_side = 5, .filters = 64}),
      // These layers have few input or output channels.
      padded(8, {.side = 128, .channels = 8, .filter_side = 3, .filters = 16}),
      padded(2, {.side = 64, .channels = 320, .filter_side = 3, .filters = 4}),
  };
}

static std::map<std::string, Shape> named_layers(int batch) {
  std::map<std::string, Shape> layers;
  for (int i = 0; const Shape& layer : Convolution::benchmark_layers(batch))
    layers[fmt::format("cv{}", ++i)] = layer;
  for (int i = 0; const Shape& layer : Convolution::residual_layers(batch))
    layers[fmt::format("res{}", ++i)] = layer;
  return layers;
}

Extents Convolution::extents(const Shape& shape) const {
  const ConvShape z = sizes(shape);
  const std::uint64_t k = z.k;
  Extents extents{
      {array_of<float>(std::uint64_t{1} * z.n * z.c * z.h * z.w), array_of<float>(k * z.taps())},
      array_of<float>(k * z.patches())};
  if (with_bias_) extents.inputs.push_back(array_of<float>(k));
  return extents;
}

double Convolution::work(const Shape& shape) const {
  const ConvShape z = sizes(shape);
  return 2.0 * z.patches() * z.taps() * z.k;
}

// ConvShape explains the letters. A stride that is left out is 1, and a padding is 0.
std::vector<Shape> Convolution::ragged_shapes() const {
  return {
      shape({.n = 1, .c = 1, .h = 1, .w = 1, .k = 1, .r = 1, .s = 1}),
      shape({.n = 1, .c = 1, .h = 3, .w = 4, .k = 1, .r = 2, .s = 2}),
      shape({.n = 1, .c = 1, .h = 5, .w = 5, .k = 1, .r = 3, .s = 3, .pad_h = 1, .pad_w = 1}),
      shape({.n = 1, .c = 3, .h = 4, .w = 5, .k = 2, .r = 2, .s = 3}),
      // The filter is as large as the input.
      shape({.n = 2, .c = 3, .h = 4, .w = 5, .k = 7, .r = 4, .s = 5}),
      // The filter is larger than the input, and fits only with the padding.
      shape({.n = 2, .c = 2, .h = 2, .w = 3, .k = 3, .r = 4, .s = 5, .pad_h = 1, .pad_w = 2}),
      // The filter is a single tap.
      shape({.n = 3, .c = 5, .h = 3, .w = 4, .k = 2, .r = 1, .s = 1}),
      // The strides leave a remainder.
      shape({.n = 2, .c = 2, .h = 8, .w = 9, .k = 3, .r = 3, .s = 2, .stride_h = 2, .stride_w = 3}),
      // The strides skip pixels.
      shape({.n = 2,
             .c = 3,
             .h = 9,
             .w = 11,
             .k = 5,
             .r = 2,
             .s = 1,
             .stride_h = 4,
             .stride_w = 3,
             .pad_h = 1}),
      // Some patches are all padding.
      shape({.n = 1,
             .c = 2,
             .h = 3,
             .w = 2,
             .k = 3,
             .r = 2,
             .s = 2,
             .stride_w = 2,
             .pad_h = 3,
             .pad_w = 4}),
      // The picture is a single row.
      shape({.n = 2, .c = 1, .h = 1, .w = 37, .k = 2, .r = 1, .s = 5, .pad_w = 2}),
      // The counts of channels and filters are multiples of 4.
      shape({.n = 2, .c = 4, .h = 6, .w = 6, .k = 8, .r = 3, .s = 3, .pad_h = 1, .pad_w = 1}),
      // There are many channels, or many filters.
      shape({.n = 1, .c = 37, .h = 3, .w = 4, .k = 5, .r = 3, .s = 3, .pad_w = 1}),
      shape({.n = 1,
             .c = 2,
             .h = 5,
             .w = 4,
             .k = 67,
             .r = 3,
             .s = 2,
             .stride_h = 2,
             .pad_h = 1,
             .pad_w = 1}),
      // The batch has several pictures, with unequal padding.
      shape({.n = 3, .c = 3, .h = 13, .w = 10, .k = 6, .r = 3, .s = 2, .pad_h = 2, .pad_w = 1}),
  };
}

std::vector<Shape> Convolution::large_ragged_shapes() const {
  return {
      shape(
          {.n = 5, .c = 19, .h = 31, .w = 29, .k = 131, .r = 5, .s = 3, .stride_h = 2, .pad_h = 2}),
      shape({.n = 2,
             .c = 3,
             .h = 227,
             .w = 131,
             .k = 20,
             .r = 11,
             .s = 7,
             .stride_h = 4,
             .stride_w = 3,
             .pad_h = 5,
             .pad_w = 1}),
      shape({.n = 3, .c = 515, .h = 7, .w = 6, .k = 70, .r = 3, .s = 3}),
      // The batch, the height or the width is more than the 65535 blocks that a grid has along y.
      shape({.n = 70001, .c = 1, .h = 3, .w = 2, .k = 2, .r = 2, .s = 2, .pad_w = 1}),
      shape({.n = 1, .c = 1, .h = 70001, .w = 2, .k = 1, .r = 3, .s = 1, .pad_h = 1}),
      shape({.n = 1, .c = 2, .h = 2, .w = 70001, .k = 3, .r = 1, .s = 3, .pad_w = 1}),
  };
}

Verdict Convolution::check(const Operands& x, bool pooled) const {
  return check_convolved({sizes(x.shape), layout_, x.input<float>(0), x.input<float>(1),
                          with_bias_ ? x.input<float>(2) : nullptr, x.result<float>(), pooled,
                          x.arithmetic, x.coverage},
                         rounding_);
}

std::string Convolution::name_sizes(const Shape& shape) {
  return name_sides("NxCxHxWxKxRxSxSTRIDE_HxSTRIDE_WxPAD_HxPAD_W", shape);
}

std::string Convolution::name_arguments(const Shape& shape) const {
  return name_sizes(shape) + (with_bias_ ? ", and a bias" : ", and bias = nullptr, as it may be");
}

Shape Convolution::parse_size(std::string_view text) const {
  const std::vector<std::string> parts = split(lower_case(trim(text)), '/');
  Shape shape;
  if ((parts[0].starts_with("cv") || parts[0].starts_with("res")) && parts.size() <= 2) {
    const Shape batch = parts.size() == 2 ? parse_sides(parts[1]) : Shape{kUsualBatch};
    if (batch.size() == 1) shape = named_layers(batch[0])[parts[0]];
    if (shape.empty()) throw refusal(text, "names no layer");
  } else {
    shape = parse_sides(text);
  }
  // The user may leave out numbers at the end. They are filled in until the shape has all of
  // ConvShape's fields. A single number is the side of a picture with 8 channels, under 16 filters
  // of 3×3, with a stride and a padding of 1.
  if (shape.size() == 1) shape = {1, 8, shape[0], shape[0], 16, 3, 3, 1, 1};
  // The default stride is 1, and the default padding is 0.
  if (shape.size() == 7) shape.insert(shape.end(), {1, 0});
  // The default dilation is 1.
  if (shape.size() == 9) shape.push_back(1);
  if (shape.size() == 10) {  // One stride, padding and dilation serve both axes.
    const int stride = shape[7], pad = shape[8], dilation = shape[9];
    shape.resize(7);
    shape.insert(shape.end(), {stride, stride, pad, pad, dilation, dilation});
  }
  if (shape.size() != 11 && shape.size() != 13)
    throw refusal(text, fmt::format("has {} numbers", shape.size()));
  const ConvShape z = sizes(shape);
  require_convolution(z);
  return Convolution::shape(z);
}

std::string Convolution::name_of(const Shape& shape) const {
  for (const auto& [name, layer] : named_layers(shape[0])) {
    if (layer == shape)
      return shape[0] == kUsualBatch ? name : fmt::format("{}/{}", name, shape[0]);
  }
  // The name leaves out the numbers that parse_size() would fill in.
  Shape brief = shape;
  const ConvShape z = sizes(shape);
  if (z.stride_h == z.stride_w && z.pad_h == z.pad_w && z.dilation_h == z.dilation_w) {
    brief.erase(brief.begin() + 8, brief.begin() + 10);
    if (z.is_dilated()) brief.pop_back();
  }
  if (brief.size() == 9 && brief[7] == 1 && brief[8] == 0) brief.resize(7);
  return to_string(brief);
}

// The result is true if the output is too small for one 2×2 window of the pooling.
static bool has_no_window(const Shape& shape) {
  const ConvShape z = Convolution::sizes(shape);
  return z.p() < 2 || z.q() < 2;
}

Extents PooledConvolution::extents(const Shape& shape) const {
  const ConvShape z = sizes(shape);
  return {Convolution::extents(shape).inputs,
          array_of<float>(std::uint64_t{1} * z.n * (z.p() / 2) * (z.q() / 2) * z.k)};
}

std::vector<Shape> PooledConvolution::ragged_shapes() const {
  std::vector<Shape> shapes = Convolution::ragged_shapes();
  std::erase_if(shapes, has_no_window);
  return shapes;
}

std::vector<Shape> PooledConvolution::large_ragged_shapes() const {
  std::vector<Shape> shapes = Convolution::large_ragged_shapes();
  std::erase_if(shapes, has_no_window);
  return shapes;
}

Shape PooledConvolution::parse_size(std::string_view text) const {
  Shape shape = Convolution::parse_size(text);
  if (has_no_window(shape))
    throw InputError("pooling needs an output of at least 2x2; choose a larger size");
  return shape;
}

void require_convolution(const ConvShape& z) {
  try {
    require_valid(z);
  } catch (const BadArgument& error) {
    const std::string cause = error.what();
    const bool filter = (error.name == "r" && z.r > 0) || (error.name == "s" && z.s > 0);
    throw InputError(fmt::format("{}; {}", cause.substr(cause.find(' ') + 1),
                                 filter && z.is_dilated() ? "pad more, or dilate less"
                                 : filter                 ? "pad more, or use a smaller filter"
                                 : error.name == "shape"  ? "choose a smaller size or batch"
                                                          : "give another value"));
  }
}

}  // namespace course
