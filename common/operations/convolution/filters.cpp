// This file filters a picture by turning it into a batch of one-channel convolutions.

#include "common/operations/convolution/filters.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/operations/convolution/problem.hpp"

namespace course {
namespace {

// These binomial weights are close to a Gaussian. They add up to 256 before the division.
std::vector<float> blur() {
  std::vector<float> weights;
  for (const float down : {1.0F, 4.0F, 6.0F, 4.0F, 1.0F}) {
    for (const float across : {1.0F, 4.0F, 6.0F, 4.0F, 1.0F})
      weights.push_back(down * across / 256);
  }
  return weights;
}

// A single filter would make a GEMM with one column, which wastes most of a tile. So each filter is
// repeated kShifts times, and each copy is moved one more pixel to the right. The convolution then
// has a horizontal stride of kShifts, and each patch gives kShifts neighbouring pixels.
constexpr int kShifts = 16;

std::vector<float> shifted(const PictureFilter& filter) {
  const int side = filter.side, wide = side + kShifts - 1, taps = side * side;
  std::vector<float> all(filter.weights.size() / side * wide * kShifts);
  for (int i = 0; i < std::ssize(filter.weights); ++i) {
    for (int shift = 0; shift < kShifts; ++shift)
      all[((i / taps * kShifts + shift) * side + i % taps / side) * wide + i % side + shift] =
          filter.weights[i];
  }
  return all;
}

// This function turns some rows of a picture into a batch of planes. There is one plane for each
// colour, and one for alpha if the colours are weighted by alpha. A border of zeros would look like
// an edge, so the picture's outermost pixels are repeated instead.
template <class Channel>
Example band_of(const PictureFilter& filter, const Image& image, int top, int rows) {
  const int side = filter.side, colours = image.channels - image.has_alpha();
  const bool weighted = filter.averages && image.has_alpha();
  const ConvShape z{.n = colours + weighted,
                    .h = rows + side - 1,
                    .w = (image.width + kShifts - 1) / kShifts * kShifts + side - 1,
                    .k = static_cast<int>(filter.weights.size()) / (side * side) * kShifts,
                    .r = side,
                    .s = side + kShifts - 1,
                    .stride_w = kShifts};
  require_convolution(z);
  Example band{z, std::vector<float>(std::size_t{1} * z.n * z.h * z.w), shifted(filter)};
  const Channel* values = image.pixels.as<Channel>().data();
#pragma omp parallel for collapse(2)
  for (int plane = 0; plane < z.n; ++plane) {
    for (int y = 0; y < z.h; ++y) {
      const std::size_t row = std::clamp(top + y - side / 2, 0, image.height - 1);
      for (int x = 0; x < z.w; ++x) {
        const Channel* pixel =
            values +
            (row * image.width + std::clamp(x - side / 2, 0, image.width - 1)) * image.channels;
        band.in[(plane * z.h + y) * z.w + x] =
            (weighted && plane < colours ? pixel[colours] : 1.0F) * pixel[plane];
      }
    }
  }
  return band;
}

template <class Channel>
void filter_colours(const PictureFilter& filter, Image& image,
                    const std::function<std::vector<float>(const Example&)>& convolve) {
  // The picture is filtered in bands of about this many pixels, to limit the memory that a step
  // needs.
  constexpr int kPixelsInBand = 1 << 18;
  const int colours = image.channels - image.has_alpha(),
            band_rows = std::max(8, kPixelsInBand / image.width);
  Bytes filtered(image.pixels.size());
  std::copy_n(image.pixels.data(), filtered.size(), filtered.data());
  for (int top = 0; top < image.height; top += band_rows) {
    const Example band =
        band_of<Channel>(filter, image, top, std::min(band_rows, image.height - top));
    const ConvShape& z = band.shape;
    const std::vector<float> out = convolve(band);
    const int p = z.p(), q = z.q(), of_filter = kShifts * p * q, of_plane = z.k * p * q;
#pragma omp parallel for
    for (int y = 0; y < p; ++y) {
      Channel* to =
          filtered.as<Channel>().data() + std::size_t{1} * (top + y) * image.width * image.channels;
      for (int x = 0; x < image.width; ++x, to += image.channels) {
        const float* from = &out[(x % kShifts * p + y) * q + x / kShifts];
        const float weight = z.n > colours ? from[colours * of_plane] : 1;
        for (int colour = 0; colour < colours && weight > 0; ++colour, from += of_plane) {
          const float value = z.k == kShifts
                                  ? *from / weight
                                  : std::sqrt(*from * *from + from[of_filter] * from[of_filter]);
          to[colour] = static_cast<Channel>(
              std::lrint(std::clamp<float>(value, 0, std::numeric_limits<Channel>::max())));
        }
      }
    }
  }
  image.pixels = std::move(filtered);
}

}  // namespace

void PictureFilter::apply(Image& image,
                          const std::function<std::vector<float>(const Example&)>& convolve) const {
  (image.channel_bytes == 1 ? filter_colours<std::uint8_t>
                            : filter_colours<std::uint16_t>)(*this, image, convolve);
}

const PictureFilter& picture_filter(std::string_view name) {
  static const std::vector<PictureFilter> filters = {
      // These are Sobel's two filters.
      {.name = "edges",
       .side = 3,
       .weights = {-1, 0, 1, -2, 0, 2, -1, 0, 1, -1, -2, -1, 0, 0, 0, 1, 2, 1}},
      {.name = "blur", .side = 5, .weights = blur(), .averages = true},
      {.name = "sharpen", .side = 3, .weights = {0, -1, 0, -1, 5, -1, 0, -1, 0}}};
  for (const PictureFilter& filter : filters) {
    if (filter.name == name) return filter;
  }
  throw InputError("there is no filter '" + std::string(name) +
                   "'; choose from edges, blur, sharpen");
}

}  // namespace course
