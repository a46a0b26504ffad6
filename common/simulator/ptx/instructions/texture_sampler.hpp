#pragma once

// This file has what a texture unit does for one thread: it chooses some texels, and blends them.

#include <optional>
#include <span>

#include "common/simulator/memory/texture.hpp"

namespace course::sim::ptx {

// Weights and the places between texels have 8 bits after the point.
inline constexpr int kWeightBits = 8, kWholeWeight = 1 << kWeightBits;

// This is one texel's part in a result.
struct Tap {
  Address address;  // It is 0 for the border, which is in no memory.
  int weight;
  int square = 0;  // The taps of one slice of one level are added up first.
};

// Point sampling has one tap. Linear filtering has a square of up to four. It may do so in two
// slices of a box, and in two levels of a mipmap.
class Taps {
 public:
  static constexpr int kMost = 16;

  void add(const Tap& tap) { taps_[count_++] = tap; }
  int size() const { return count_; }
  const Tap& operator[](int index) const { return taps_[index]; }

 private:
  std::array<Tap, kMost> taps_;
  int count_ = 0;
};

struct TexturePlace {
  std::array<float, 3> coordinates = {};
  std::optional<unsigned> layer = {};
  bool is_direction = false;  // A direction starts from the middle of a cubemap.
  std::optional<float> level_of_detail = {};
};

Taps taps_to_sample(const Texture& texture, const TexturePlace& place);
Taps taps_to_gather(const Texture& texture, const TexturePlace& place);  // This gives tld4's four.
Taps tap_at_index(const Texture& texture, std::array<std::int64_t, 3> index);

// These are the bits of each channel, as a thread gets them.
using Texel = std::array<std::uint32_t, 4>;

// Each of these takes the bytes of a texel, or null for the border.
Texel read_texel(const Texture& texture, const std::byte* texel);
Texel gather_texel(const Texture& texture, const std::byte* texel);
Texel blend_texels(const Texture& texture, const Taps& taps,
                   std::span<const std::byte* const> texels);

}  // namespace course::sim::ptx
