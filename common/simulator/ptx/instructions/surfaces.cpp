// suld.b and sust.b read and write the bytes of a CUDA array, with no conversion.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/simulator/ptx/instructions/texture_operands.hpp"

namespace course::sim::ptx {
namespace {

// This is what an access outside the surface does: it stops the kernel, it goes to the nearest
// place inside, or it reads zeros and writes nothing.
enum class SurfaceBoundary : std::uint8_t { kTrap, kClamp, kZero };

struct SurfaceAccess {
  Action action;
  TextureGeometry geometry;
  SurfaceBoundary boundary;
  int parts, part_bytes;

  int width() const { return parts * part_bytes; }
};

// This returns 0 if the lane is to be left out.
Address surface_address(Warp& warp, const Instruction& instruction, const SurfaceAccess& access,
                        const Texture& surface, int lane) {
  const TextureGeometry& geometry = access.geometry;
  std::array<std::int64_t, 3> at{};
  for (int axis = 0; axis < geometry.coordinates; ++axis)
    at[axis] = warp.read<std::int32_t>(instruction.in(geometry.first_coordinate() + axis))[lane];
  if (geometry.is_layered) at[2] = warp.read<std::uint16_t>(instruction.in(1))[lane];

  const Image& image = surface.levels.front();
  const std::int64_t row_bytes = image.size[0] * surface.format.bytes();
  const std::array<std::int64_t, 3> last = {(row_bytes / access.width() - 1) * access.width(),
                                            image.size[1] - 1, image.size[2] - 1};
  const auto stop = [&](const std::string& problem) {
    warp.active = kLaneBit[lane];  // So that the finding names this thread.
    warp.fail(Failure::Kind::kCrash,
              fmt::format("{} {} bytes of a surface at ({}, {}, {}), {}",
                          access.action == Action::kRead ? "reads" : "writes", access.width(),
                          at[0], at[1], at[2], problem),
              "a surface's x counts bytes, not elements. Guard the edge, or choose another "
              "boundary mode.");
  };
  if (at[0] % access.width() != 0) stop("but x counts bytes, and must be a multiple of that size");
  for (int axis = 0; axis < 3; ++axis) {
    if (at[axis] >= 0 && at[axis] <= last[axis]) continue;
    if (access.boundary == SurfaceBoundary::kTrap) {
      stop(fmt::format("which is outside its {} bytes x {} x {}", row_bytes, image.size[1],
                       image.size[2]));
    }
    if (access.boundary == SurfaceBoundary::kZero || last[axis] < 0) return 0;
    at[axis] = std::clamp<std::int64_t>(at[axis], 0, last[axis]);
  }
  return image.row(at[1], at[2]) + at[0];
}

void access_surface(Warp& warp, const Instruction& instruction, const SurfaceAccess& access) {
  Lanes<Address> addresses{};
  for_each_texture(warp, instruction, Texture::Kind::kSurface,
                   [&](const Texture& surface, Mask lanes) {
                     for (const int lane : EachLane(lanes))
                       addresses[lane] = surface_address(warp, instruction, access, surface, lane);
                   });
  const Mask inside = lanes_where([&](int lane) { return addresses[lane] != 0; });
  const Lanes<std::byte*> places =
      inside ? warp.locate({access.action, access.width()}, addresses, inside)
             : Lanes<std::byte*>{};

  for (int part = 0; part < access.parts; ++part) {
    const int offset = part * access.part_bytes;
    if (access.action == Action::kRead) {
      Lanes<std::uint64_t> values{};
      for (const int lane : EachLane(inside))
        std::memcpy(&values[lane], places[lane] + offset, access.part_bytes);
      if (access.part_bytes == 8) {
        warp.write_bits(instruction.out(part), values, warp.active);
      } else {
        warp.write(instruction.out(part), [&](int lane) -> std::uint32_t { return values[lane]; });
      }
    } else {
      const Operand& from = instruction.in(access.geometry.input_count() + part);
      for (const int lane : EachLane(inside)) {
        const std::uint64_t value = access.part_bytes == 8 ? warp.read<std::uint64_t>(from)[lane]
                                                           : warp.read<std::uint32_t>(from)[lane];
        std::memcpy(places[lane] + offset, &value, access.part_bytes);
      }
    }
  }
}

}  // namespace

bool decode_surface(Decoder& decoder) {
  const bool loads = decoder.is("suld");
  if (!loads && !decoder.is("sust")) return false;
  const int boundary = decoder.take_one_of({"trap", "clamp", "zero"});
  if (!decoder.take("b") || boundary < 0) decoder.refuse();
  decoder.take_one_of({"ca", "cg", "cs", "cv", "wb", "wt"});  // These are hints to the caches.
  const SurfaceAccess access{loads ? Action::kRead : Action::kWrite, take_geometry(decoder),
                             static_cast<SurfaceBoundary>(boundary),
                             1 << (decoder.take_one_of({"v2", "v4"}) + 1),
                             bits_of(decoder.type()) / 8};

  const bool is_wide = access.part_bytes == 8;
  for (int part = 0; loads && part < access.parts; ++part)
    is_wide ? decoder.output<std::uint64_t>() : decoder.output<std::uint32_t>();
  take_texture_operand(decoder, access.geometry, Type::kS32);
  for (int part = 0; !loads && part < access.parts; ++part)
    is_wide ? decoder.input<std::uint64_t>() : decoder.input<std::uint32_t>();

  decoder.set_taint_rule(TaintRule::kUses);
  decoder.run([access](Warp& warp, const Instruction& instruction) {
    access_surface(warp, instruction, access);
  });
  return true;
}

}  // namespace course::sim::ptx
