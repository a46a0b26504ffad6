// tex, tld4 and txq read through a texture object.

#include "common/simulator/ptx/instructions/texture_operands.hpp"
#include "common/simulator/ptx/instructions/texture_sampler.hpp"

namespace course::sim::ptx {
namespace {

struct TextureFetch {
  TextureGeometry geometry;
  bool has_indices = false;  // tex1Dfetch has integers in place of coordinates.
  bool has_level = false;
  int gathered_channel = -1;  // Only tld4 has one.
};

// Linear memory is only for tex1Dfetch, and a box only for tex3D. Any other pairing gives zeros.
bool suits(const TextureFetch& fetch, const Texture& texture) {
  const TextureGeometry& geometry = fetch.geometry;
  const bool wants_linear_memory =
      fetch.has_indices && geometry.coordinates == 1 && !geometry.is_layered;
  const bool wants_box = geometry.coordinates == 3 && !geometry.is_cube;
  return wants_linear_memory == (texture.resource.resType == cudaResourceTypeLinear) &&
         wants_box == (texture.dimensions == 3);
}

Taps taps_of_lane(const Warp& warp, const Instruction& instruction, const TextureFetch& fetch,
                  const Texture& texture, int lane) {
  const TextureGeometry& geometry = fetch.geometry;
  const Operand* const coordinates = &instruction.in(geometry.first_coordinate());
  std::optional<unsigned> layer;
  if (geometry.is_layered) layer = warp.read<std::uint16_t>(instruction.in(1))[lane];
  if (fetch.has_indices) {
    std::array<std::int64_t, 3> index = {0, 0, layer.value_or(0)};
    for (int axis = 0; axis < geometry.coordinates; ++axis)
      index[axis] = warp.read<std::int32_t>(coordinates[axis])[lane];
    return tap_at_index(texture, index);
  }
  TexturePlace place{.layer = layer, .is_direction = geometry.is_cube};
  for (int axis = 0; axis < geometry.coordinates; ++axis)
    place.coordinates[axis] = warp.read<float>(coordinates[axis])[lane];
  if (fetch.has_level) place.level_of_detail = warp.read<float>(instruction.inputs().back())[lane];
  return fetch.gathered_channel >= 0 ? taps_to_gather(texture, place)
                                     : taps_to_sample(texture, place);
}

using TapBytes = std::array<const std::byte*, Taps::kMost>;

// The texels are read as any other memory is, so that races and late uses are found.
Lanes<TapBytes> locate_taps(Warp& warp, const Texture& texture, const Lanes<Taps>& taps,
                            Mask lanes) {
  Lanes<TapBytes> bytes;
  for (int tap = 0; lanes != 0; ++tap) {
    Lanes<Address> addresses{};
    for (const int lane : EachLane(lanes)) {
      addresses[lane] = taps[lane][tap].address;
      bytes[lane][tap] = nullptr;
      if (taps[lane].size() == tap + 1) lanes &= ~kLaneBit[lane];
    }
    const Mask inside = lanes_where([&](int lane) { return addresses[lane] != 0; });
    if (inside == 0) continue;
    const Lanes<std::byte*> places =
        warp.locate({Action::kRead, texture.format.bytes()}, addresses, inside);
    for (const int lane : EachLane(inside)) bytes[lane][tap] = places[lane];
  }
  return bytes;
}

void fetch_texels(Warp& warp, const Instruction& instruction, const TextureFetch& fetch) {
  Lanes<Texel> results{};
  const auto fetch_from = [&](const Texture& texture, Mask lanes) {
    if (!suits(fetch, texture)) return;
    Lanes<Taps> taps;
    for (const int lane : EachLane(lanes))
      taps[lane] = taps_of_lane(warp, instruction, fetch, texture, lane);
    const Lanes<TapBytes> bytes = locate_taps(warp, texture, taps, lanes);
    for (const int lane : EachLane(lanes)) {
      if (fetch.gathered_channel >= 0) {
        for (int corner = 0; corner < 4; ++corner)
          results[lane][corner] =
              gather_texel(texture, bytes[lane][corner])[fetch.gathered_channel];
      } else if (fetch.has_indices) {
        results[lane] = bytes[lane][0] ? read_texel(texture, bytes[lane][0]) : Texel{};
      } else {
        results[lane] = blend_texels(texture, taps[lane], bytes[lane]);
      }
    }
  };
  for_each_texture(warp, instruction, Texture::Kind::kTexture, fetch_from);
  for (int channel = 0; channel < 4; ++channel)
    warp.write(instruction.out(channel), [&](int lane) { return results[lane][channel]; });
}

void decode_fetch(Decoder& decoder) {
  // A fifth result would say whether a sparse texture has memory there.
  const std::vector<Type>& types = decoder.types();
  if (types.size() != 2 || bits_of(types[0]) != 32 || !decoder.take("v4") ||
      decoder.length_of(0) != 4)
    decoder.refuse();
  decoder.take("base");
  const TextureFetch fetch{take_geometry(decoder), types[1] == Type::kS32, decoder.take("level"),
                           decoder.take_one_of({"r", "g", "b", "a"})};
  if (fetch.has_indices && fetch.has_level) decoder.refuse();
  decoder.output<std::uint32_t>(4);
  take_texture_operand(decoder, fetch.geometry, types[1]);
  if (fetch.has_level) decoder.input<float>();
  decoder.set_taint_rule(TaintRule::kUses);
  decoder.run([fetch](Warp& warp, const Instruction& instruction) {
    fetch_texels(warp, instruction, fetch);
  });
}

// An axis that the texture lacks has no size. But the hardware gives every array a height.
std::uint32_t reported_size(const Texture& texture, int axis) {
  const std::int64_t size = texture.levels.front().size[axis];
  const bool is_linear = texture.resource.resType == cudaResourceTypeLinear;
  const int axes = is_linear ? 1 : std::max(texture.dimensions, 2);
  return axis < axes || size > 1 ? size : 0;
}

void decode_size_query(Decoder& decoder) {
  const Texture::Kind kind = decoder.is("txq") ? Texture::Kind::kTexture : Texture::Kind::kSurface;
  const int axis = decoder.take_one_of({"width", "height", "depth"});
  if (axis < 0) decoder.refuse();
  decoder.output<std::uint32_t>();
  decoder.address(false);
  decoder.run([kind, axis](Warp& warp, const Instruction& instruction) {
    for (const int lane : EachLane(warp.active)) {
      const Texture& texture = texture_of_lane(warp, instruction, lane, kind);
      warp.write_lane(instruction.out(0), lane, reported_size(texture, axis));
    }
  });
}

}  // namespace

bool decode_texture(Decoder& decoder) {
  if (decoder.is("tex") || decoder.is("tld4")) {
    decode_fetch(decoder);
    return true;
  }
  if (decoder.is("txq") || decoder.is("suq")) {
    decode_size_query(decoder);
    return true;
  }
  return decode_surface(decoder);
}

}  // namespace course::sim::ptx
