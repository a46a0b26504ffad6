// This file decides which texels a fetch reads, and with what weights. The rounding is that of a
// Hopper GPU.

#include "common/simulator/ptx/instructions/texture_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "common/simulator/ptx/instructions/narrow_floats.hpp"

namespace course::sim::ptx {
namespace {

constexpr std::int64_t kInBorder = -1;

// The texels on either side of a coordinate, and the second one's weight.
struct AxisSample {
  std::array<std::int64_t, 2> texels = {};
  int weight = 0;
};
using AxisSamples = std::array<AxisSample, 3>;

std::int64_t apply_address_mode(std::int64_t texel, std::int64_t size,
                                cudaTextureAddressMode mode) {
  if (texel >= 0 && texel < size) return texel;
  if (mode == cudaAddressModeBorder || size == 0) return kInBorder;
  if (mode == cudaAddressModeClamp) return texel < 0 ? 0 : size - 1;
  const std::int64_t period = mode == cudaAddressModeWrap ? size : 2 * size;
  const std::int64_t within = (texel % period + period) % period;
  return within < size ? within : period - 1 - within;
}

// Only normalised coordinates can wrap or be mirrored.
cudaTextureAddressMode address_mode(cudaTextureAddressMode mode, bool is_normalised) {
  return is_normalised || mode == cudaAddressModeBorder ? mode : cudaAddressModeClamp;
}

// The result counts texels. A normalised coordinate is first cut to fixed point.
double position_on_axis(float coordinate, std::int64_t size, bool is_normalised) {
  const double x = std::isnan(coordinate) ? 0 : std::clamp(coordinate, -0x1p30F, 0x1p30F);
  if (!is_normalised) return x;
  const double steps = size <= 8192 ? 0x1p21 : 0x1p23;
  return std::floor(std::clamp(x, -0x1p24, 0x1p24) * steps) / steps * static_cast<double>(size);
}

// The middle of texel i is at i + 0.5.
AxisSample sample_axis(double position, std::int64_t size, cudaTextureAddressMode mode,
                       bool is_linear) {
  const auto fixed =
      static_cast<std::int64_t>(is_linear ? std::floor((position - 0.5) * kWholeWeight + 0.5)
                                          : std::floor(position) * kWholeWeight);
  const std::int64_t first = fixed >> kWeightBits;
  const bool is_clamped = mode == cudaAddressModeClamp && (first < 0 || first >= size - 1);
  return {{apply_address_mode(first, size, mode), apply_address_mode(first + 1, size, mode)},
          is_clamped ? 0 : static_cast<int>(fixed & (kWholeWeight - 1))};
}

// A direction meets the face that its longest component points to.
TexturePlace place_on_face(const TexturePlace& place, unsigned cube) {
  const auto [x, y, z] = place.coordinates;
  const float longest = std::max({std::abs(x), std::abs(y), std::abs(z)});
  const auto on_face = [&](unsigned face, float across, float down) {
    const auto from_edge = [&](float along) {
      return longest > 0 ? (along * (1 / longest) + 1) / 2 : 0.5F;
    };
    return TexturePlace{{from_edge(across), from_edge(down)}, cube * 6 + face, true};
  };
  if (std::abs(z) == longest) return z < 0 ? on_face(5, -x, -y) : on_face(4, x, -y);
  if (std::abs(y) == longest) return y < 0 ? on_face(3, x, -z) : on_face(2, x, z);
  return x < 0 ? on_face(1, z, -y) : on_face(0, -z, -y);
}

AxisSamples sample_axes(const Texture& texture, const Image& image, TexturePlace place,
                        bool is_linear) {
  if (place.is_direction) {
    const unsigned last_cube = std::max<std::int64_t>(image.size[2] / 6, 1) - 1;
    place = place_on_face(place, std::min(place.layer.value_or(0), last_cube));
  }
  AxisSamples axes;
  axes[2].texels[0] = std::min<std::int64_t>(place.layer.value_or(0), image.size[2] - 1);
  const bool is_normalised = texture.sampling.normalizedCoords || place.is_direction ||
                             texture.resource.resType == cudaResourceTypeMipmappedArray;
  // Unless it has layers, a line of texels is a plane with one row, which is sampled at y = 0.
  const int dimensions = place.layer ? texture.dimensions : std::max(texture.dimensions, 2);
  for (int axis = 0; axis < dimensions; ++axis) {
    const double position =
        position_on_axis(flush_subnormal(place.coordinates[axis]), image.size[axis], is_normalised);
    const auto mode = address_mode(texture.sampling.addressMode[axis], is_normalised);
    axes[axis] = sample_axis(position, image.size[axis], mode, is_linear);
  }
  return axes;
}

// `corner` picks the first texel or the second along each axis.
Address corner_address(const Texture& texture, const Image& image, const AxisSamples& axes,
                       std::array<int, 3> corner) {
  const std::int64_t x = axes[0].texels[corner[0]], y = axes[1].texels[corner[1]],
                     z = axes[2].texels[corner[2]];
  if (x == kInBorder || y == kInBorder || z == kInBorder) return 0;
  return image.row(y, z) + x * texture.format.bytes();
}

int share_of(int weight, int fraction) {
  return (weight * fraction + kWholeWeight / 2) >> kWeightBits;
}

// A weight is split along z, then x, then y. One part is rounded and the other gets the rest, so
// the parts always add up to the whole.
void add_level(Taps& taps, const Texture& texture, const Image& image, const TexturePlace& place,
               int weight) {
  const bool is_linear = texture.sampling.filterMode == cudaFilterModeLinear;
  const AxisSamples axes = sample_axes(texture, image, place, is_linear);
  if (!is_linear) return taps.add({corner_address(texture, image, axes, {}), weight, taps.size()});

  const int back = weight - share_of(weight, kWholeWeight - axes[2].weight);
  for (int z = 0; z < (axes[2].weight > 0 ? 2 : 1); ++z) {
    const int slice = z == 0 ? weight - back : back;
    const int right = share_of(slice, axes[0].weight), left = slice - right;
    const int top_left = share_of(left, kWholeWeight - axes[1].weight);
    const int bottom_right = share_of(right, axes[1].weight);
    const std::array weights = {top_left, right - bottom_right, left - top_left, bottom_right};
    const int square = taps.size();
    for (int y = 0; y < (axes[1].weight > 0 ? 2 : 1); ++y) {
      for (int x = 0; x < (axes[0].weight > 0 ? 2 : 1); ++x)
        taps.add({corner_address(texture, image, axes, {x, y, z}), weights[2 * y + x], square});
    }
  }
}

// The result has 8 bits after the point.
int level_to_sample(const Texture& texture, std::optional<float> level_of_detail) {
  const auto fixed = [](float level) {
    return std::isnan(level) ? 0
                             : static_cast<int>(std::clamp(level, -64.0F, 64.0F) * kWholeWeight);
  };
  const cudaTextureDesc& sampling = texture.sampling;
  int level = level_of_detail ? fixed(*level_of_detail) + fixed(sampling.mipmapLevelBias) : 0;
  level = std::max(level, fixed(sampling.minMipmapLevelClamp));
  level = std::min(level, fixed(sampling.maxMipmapLevelClamp));
  level = std::clamp(level, 0, static_cast<int>(texture.levels.size() - 1) * kWholeWeight);
  if (sampling.mipmapFilterMode == cudaFilterModeLinear) return level;
  return (level + kWholeWeight / 2) / kWholeWeight * kWholeWeight;
}

}  // namespace

Taps taps_to_sample(const Texture& texture, const TexturePlace& place) {
  const int level = texture.levels.size() > 1 ? level_to_sample(texture, place.level_of_detail) : 0;
  const int finer = level / kWholeWeight, coarser_weight = level % kWholeWeight;
  Taps taps;
  add_level(taps, texture, texture.levels[finer], place, kWholeWeight - coarser_weight);
  if (coarser_weight > 0)
    add_level(taps, texture, texture.levels[finer + 1], place, coarser_weight);
  return taps;
}

Taps taps_to_gather(const Texture& texture, const TexturePlace& place) {
  const Image& image = texture.levels.front();
  const AxisSamples axes = sample_axes(texture, image, place, true);
  Taps taps;
  for (const auto& [x, y] : {std::pair{0, 1}, {1, 1}, {1, 0}, {0, 0}})
    taps.add({corner_address(texture, image, axes, {x, y, 0}), kWholeWeight});
  return taps;
}

// No address mode applies to an index. Outside the texture, there is nothing to read.
Taps tap_at_index(const Texture& texture, std::array<std::int64_t, 3> index) {
  const Image& image = texture.levels.front();
  AxisSamples axes;
  for (int axis = 0; axis < 3; ++axis)
    axes[axis].texels[0] = apply_address_mode(index[axis], image.size[axis], cudaAddressModeBorder);
  Taps taps;
  taps.add({corner_address(texture, image, axes, {}), kWholeWeight});
  return taps;
}

}  // namespace course::sim::ptx
