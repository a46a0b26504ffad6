// This file has what a fetch makes of the texels that it has read. The rounding is that of a Hopper
// GPU.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/simulator/ptx/instructions/narrow_floats.hpp"
#include "common/simulator/ptx/instructions/texture_sampler.hpp"

namespace course::sim::ptx {
namespace {

bool reads_normalised(const Texture& texture) {
  return texture.sampling.readMode == cudaReadModeNormalizedFloat;
}

// This gives the integer of 8 or 16 bits that stands for 1.
int largest_integer(const TexelFormat& format) {
  return (1 << (8 * format.channel_bytes - format.is_signed())) - 1;
}

// The border's colour is kept in the texels' own format.
std::uint32_t border_channel(const Texture& texture, int channel) {
  const TexelFormat& format = texture.format;
  const float colour = texture.sampling.borderColor[channel];
  if (format.is_float() && format.channel_bytes == 2)
    return round_to_format(kHalfFormat, colour, Rounding::kTowardsZero);
  if (!reads_normalised(texture)) return std::bit_cast<std::uint32_t>(colour);
  const float within = std::clamp(colour, format.is_signed() ? -1.0F : 0.0F, 1.0F);
  return std::lrint(within * static_cast<float>(largest_integer(format)));
}

// The result is extended to 32 bits.
std::uint32_t stored_channel(const Texture& texture, const std::byte* texel, int channel) {
  const TexelFormat& format = texture.format;
  const auto load = [&](auto value) -> std::uint32_t {
    if (!texel) return static_cast<decltype(value)>(border_channel(texture, channel));
    std::memcpy(&value, texel + channel * sizeof value, sizeof value);
    return value;
  };
  if (format.channel_bytes == 4) return load(std::uint32_t{});
  if (format.channel_bytes == 2)
    return format.is_signed() ? load(std::int16_t{}) : load(std::uint16_t{});
  return format.is_signed() ? load(std::int8_t{}) : load(std::uint8_t{});
}

float float_of_channel(const TexelFormat& format, std::uint32_t stored) {
  return format.channel_bytes == 2 ? half_to_float(stored) : std::bit_cast<float>(stored);
}

float normalise(std::int32_t value, int largest) {
  return std::max(static_cast<float>(value) / static_cast<float>(largest), -1.0F);
}

using StoredChannels = std::array<std::uint32_t, Taps::kMost>;

// Integers are blended exactly, and the result is rounded to 16 bits.
float blend_integers(const TexelFormat& format, const Taps& taps, const StoredChannels& stored) {
  std::int32_t sum = 0;
  for (int i = 0; i < taps.size(); ++i)
    sum += taps[i].weight * static_cast<std::int32_t>(stored[i]);
  const int largest = format.is_signed() ? 0x7fff : 0xffff;
  if (format.channel_bytes == 2) return normalise((sum + kWholeWeight / 2) >> kWeightBits, largest);
  // A blend of bytes has 16 bits already, but its 1 is 0xff00 or 0x7f00, so it is stretched.
  if (!format.is_signed()) return normalise(sum + ((sum + 128) >> 8), largest);
  return normalise(sum + (((sum >> 4) + (sum >> 12) + 4) >> 3), largest);
}

struct SquareSum {
  double value;
  int exponent;  // This is that of its largest texel.
};

// The texels of a square are lined up under the largest, and cut off four bits after its last
// place.
SquareSum blend_square(const FloatFormat& precision, std::span<const double> texels,
                       const Tap* taps) {
  int exponent = 1 - precision.bias();
  double plain_sum = -0.0;
  for (std::size_t i = 0; i < texels.size(); ++i) {
    plain_sum += texels[i];
    if (taps[i].weight > 0 && texels[i] != 0) exponent = std::max(exponent, std::ilogb(texels[i]));
  }
  // An infinity or a NaN spreads even if its weight was rounded to zero.
  if (!std::isfinite(plain_sum) || (plain_sum == 0 && std::signbit(plain_sum)))
    return {plain_sum, 1 - precision.bias()};

  const double step = std::ldexp(1.0, exponent - precision.fraction_bits - 4);
  double sum = 0;
  for (std::size_t i = 0; i < texels.size(); ++i)
    sum += taps[i].weight * std::trunc(texels[i] / step);
  return {sum * step / kWholeWeight, exponent};
}

// The squares are added in an accumulator whose point moves four bits at a time. The result is
// rounded to the texels' own precision.
float blend_floats(const TexelFormat& format, const Taps& taps, const StoredChannels& stored) {
  const FloatFormat& precision = format.channel_bytes == 2 ? kHalfFormat : kSingleFormat;
  std::array<double, Taps::kMost> texels;
  for (int i = 0; i < taps.size(); ++i)
    texels[i] = flush_subnormal(float_of_channel(format, stored[i]));

  std::array<double, 4> squares;
  int count = 0, exponent = 1 - precision.bias();
  for (int first = 0, end = 0; first < taps.size(); first = end) {
    while (end < taps.size() && taps[end].square == taps[first].square) ++end;
    const SquareSum square =
        blend_square(precision, std::span(texels).subspan(first, end - first), &taps[first]);
    squares[count++] = square.value;
    exponent = std::max(exponent, square.exponent);
  }
  const double step = std::ldexp(1.0, ((exponent + 3) & ~3) - precision.fraction_bits - 15);
  double sum = -0.0;
  for (int i = 0; i < count; ++i) sum += std::floor(squares[i] / step) * step;
  const std::uint32_t rounded = round_to_format(precision, sum, Rounding::kNearestAway);
  return flush_subnormal(float_of_channel(format, rounded));
}

Texel filter_texels(const Texture& texture, const Taps& taps,
                    std::span<const std::byte* const> texels) {
  const TexelFormat& format = texture.format;
  Texel result = {};
  for (int channel = 0; channel < format.channels; ++channel) {
    StoredChannels stored;
    for (int i = 0; i < taps.size(); ++i) stored[i] = stored_channel(texture, texels[i], channel);
    result[channel] =
        std::bit_cast<std::uint32_t>(format.is_float() ? blend_floats(format, taps, stored)
                                                       : blend_integers(format, taps, stored));
  }
  return result;
}

}  // namespace

Texel read_texel(const Texture& texture, const std::byte* texel) {
  const TexelFormat& format = texture.format;
  Texel result = {};
  for (int channel = 0; channel < format.channels; ++channel) {
    std::uint32_t bits = stored_channel(texture, texel, channel);
    if (format.is_float()) {
      bits = std::bit_cast<std::uint32_t>(float_of_channel(format, bits));
    } else if (reads_normalised(texture)) {
      bits = std::bit_cast<std::uint32_t>(normalise(bits, largest_integer(format)));
    }
    result[channel] = bits;
  }
  return result;
}

// A normalised integer goes through the filter, which rounds a signed byte differently.
Texel gather_texel(const Texture& texture, const std::byte* texel) {
  if (!reads_normalised(texture)) return read_texel(texture, texel);
  Taps alone;
  alone.add({0, kWholeWeight});
  return filter_texels(texture, alone, {&texel, 1});
}

Texel blend_texels(const Texture& texture, const Taps& taps,
                   std::span<const std::byte* const> texels) {
  const TexelFormat& format = texture.format;
  const bool is_filtered = texture.sampling.filterMode == cudaFilterModeLinear || taps.size() > 1;
  if (!is_filtered || !(format.is_float() || reads_normalised(texture)))
    return read_texel(texture, texels[0]);
  return filter_texels(texture, taps, texels);
}

}  // namespace course::sim::ptx
