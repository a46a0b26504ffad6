// This file replays the instructions that read through a texture object. The PTX interpreter's
// sampler gives the values.

#include <algorithm>

#include "common/simulator/memory/global_memory.hpp"
#include "common/simulator/ptx/instructions/texture_sampler.hpp"
#include "common/simulator/sass/address_spaces.hpp"

namespace course::sim::sass {
namespace {

enum class Fetch { kFiltered, kByIndex, kGathered };  // These are TEX, TLD and TLD4.

struct FetchOperands {
  int dimensions = 0;
  bool is_layered = false;
  Lanes<std::uint32_t> handles{}, layers{}, levels{};
  std::array<Lanes<std::uint32_t>, 3> coordinates{};
  unsigned channels = 0xF;  // Each wanted channel has a bit.
};

// The arguments lie in two runs of registers. With SCR, the first run has half of them. Otherwise
// it has the layer and the coordinates. With B, the texture's handle may be among the arguments. If
// it is not, it comes next, as a uniform register or as the place of a word among the launch's
// constants.
FetchOperands read_fetch_operands(const Execution& x) {
  const std::vector<Operand>& in = x.instruction.in;
  const bool is_layered = x.has("ARRAY_1D") || x.has("ARRAY_2D");
  FetchOperands fetch{.is_layered = is_layered};
  fetch.dimensions = x.has("3D")                        ? 3
                     : x.has("2D") || x.has("ARRAY_2D") ? 2
                                                        : x.has("1D") || is_layered;
  if (fetch.dimensions == 0) throw CannotReplay("it reads a cubemap");

  const bool has_handle_in_register =
      x.has("B") && x.has("SCR") && x.instruction.opcode->name != "TLD4";
  std::vector<Lanes<std::uint32_t>*> arguments;
  if (is_layered) arguments.push_back(&fetch.layers);
  for (int axis = 0; axis < fetch.dimensions; ++axis) arguments.push_back(&fetch.coordinates[axis]);
  if (has_handle_in_register) arguments.push_back(&fetch.handles);
  if (x.has("LL")) arguments.push_back(&fetch.levels);
  const auto count = static_cast<int>(arguments.size());
  const int in_first = x.has("SCR") ? (count + 1) / 2 : is_layered + fetch.dimensions;
  for (int i = 0; i < count; ++i)
    *arguments[i] = i < in_first ? x.bits(0, i) : x.bits(1, i - in_first);

  std::size_t next = count > in_first ? 2 : 1;
  if (!has_handle_in_register) {
    const bool is_uniform = in.at(next).kind == Operand::kUniform;
    fetch.handles.fill(is_uniform ? x.bits(next)[0]
                                  : x.spaces.constants.read(0, 4 * in.at(next + 1).value));
    next += 2;
  }
  if (next < in.size()) fetch.channels = in[next].value;
  return fetch;
}

ptx::Taps choose_taps(Fetch kind, const Texture& texture, const FetchOperands& fetch, int lane) {
  if (kind == Fetch::kByIndex) {
    std::array<std::int64_t, 3> index = {0, 0, fetch.layers[lane]};
    for (int axis = 0; axis < fetch.dimensions; ++axis)
      index[axis] = static_cast<std::int32_t>(fetch.coordinates[axis][lane]);
    return ptx::tap_at_index(texture, index);
  }
  ptx::TexturePlace place;
  if (fetch.is_layered) place.layer = fetch.layers[lane];
  // Where the source asks for no level of detail, the compiler passes one that is far below 0.
  constexpr float kNoLevel = -32;
  if (const auto level = std::bit_cast<float>(fetch.levels[lane]);
      kind == Fetch::kFiltered && level != kNoLevel)
    place.level_of_detail = level;
  for (int axis = 0; axis < fetch.dimensions; ++axis)
    place.coordinates[axis] = std::bit_cast<float>(fetch.coordinates[axis][lane]);
  return kind == Fetch::kGathered ? taps_to_gather(texture, place) : taps_to_sample(texture, place);
}

ptx::Texel sample_texel(const Execution& x, Fetch kind, const Texture& texture,
                        const ptx::Taps& taps) {
  std::array<const std::byte*, ptx::Taps::kMost> bytes{};
  for (int tap = 0; tap < taps.size(); ++tap)
    bytes[tap] = reinterpret_cast<const std::byte*>(taps[tap].address);
  if (kind == Fetch::kFiltered) return blend_texels(texture, taps, bytes);
  if (kind == Fetch::kByIndex) return bytes[0] ? ptx::read_texel(texture, bytes[0]) : ptx::Texel{};
  const int channel = x.has("G") + 2 * x.has("B") + 3 * x.has("A");
  ptx::Texel corners;
  for (int i = 0; i < 4; ++i) corners[i] = ptx::gather_texel(texture, bytes[i])[channel];
  return corners;
}

// The wanted channels are packed: two go to the first pair of registers, and the rest to the
// second.
void write_channels(Execution& x, const Lanes<ptx::Texel>& texels, unsigned channels) {
  for (int written = 0; const int channel : EachLane(channels)) {
    const int part = written % 2;
    if (written++ < 2) {
      x.write(for_lanes([&](int lane) { return texels[lane][channel]; }), part);
    } else if (const Operand& to = x.instruction.second_out; to.kind == Operand::kRegister) {
      for (const int lane : EachLane(x.active))
        x.warp.registers[to.index + part][lane] = texels[lane][channel];
      x.warp.from_data[to.index + part] = true;
    }
  }
}

// The texture unit takes a few lanes in each cycle. A lane's texels lie close together, so only the
// first is followed through the caches.
void time_fetch(Execution& x, const Lanes<Address>& first_taps, int width) {
  const Mask all = x.active;
  x.active &= lanes_where([&](int lane) { return first_taps[lane] != 0; });
  if (x.active)
    x.spaces.locate(x, Space::kGlobal, first_taps, width, Action::kRead, Announce::kForTiming);
  x.active = all;
  x.spaces.add_work(x, kL1, kLanes / kTextureLanes);

  // Fetches arrive in order, so DEPBAR can wait for all but the latest few, as it does for copies.
  constexpr std::size_t kMostCounted = 64;  // DEPBAR has six bits for its count.
  x.warp.commit_groups.push_back({x.warp.now + x.delay, x.index});
  if (x.warp.commit_groups.size() > kMostCounted) x.warp.commit_groups.pop_front();
}

template <Fetch kKind>
void fetch_texture(Execution& x) {
  const FetchOperands fetch = read_fetch_operands(x);
  Lanes<ptx::Texel> texels{};
  Lanes<Address> first_taps{};
  int width = 16;  // This becomes the size of the lanes' narrowest texel.
  for (const int lane : EachLane(x.active)) {
    const Texture* texture =
        TextureTable::instance().find(fetch.handles[lane], Texture::Kind::kTexture);
    const Region* memory =
        texture ? GlobalMemory::instance().find(texture->levels.front().start) : nullptr;
    if (!memory || memory->freed_at) throw CannotReplay("it reads a texture that does not exist");
    const ptx::Taps taps = choose_taps(kKind, *texture, fetch, lane);
    texels[lane] = sample_texel(x, kKind, *texture, taps);
    first_taps[lane] = taps[0].address;
    width = std::min(width, texture->format.bytes());
  }
  time_fetch(x, first_taps, width);
  write_channels(x, texels, fetch.channels);
}

}  // namespace

const std::vector<Opcode>& texture_opcodes() {
  static const std::vector<Opcode> opcodes = {
      {.name = "TEX", .output_registers = 2, .run = fetch_texture<Fetch::kFiltered>},
      {.name = "TLD", .output_registers = 2, .run = fetch_texture<Fetch::kByIndex>},
      {.name = "TLD4", .output_registers = 2, .run = fetch_texture<Fetch::kGathered>},
  };
  return opcodes;
}

}  // namespace course::sim::sass
