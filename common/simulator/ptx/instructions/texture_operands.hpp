#pragma once

// This file has the operand that texture and surface instructions share: [object, {layer, x, y}].

#include "common/simulator/memory/texture.hpp"
#include "common/simulator/ptx/decoder.hpp"

namespace course::sim::ptx {

struct TextureGeometry {
  int coordinates;  // The layer does not count. A cube has three, which are a direction.
  bool is_layered = false, is_cube = false;

  // These say where things are among the inputs. The object is the first, and then comes the layer,
  // if any.
  int first_coordinate() const { return is_layered ? 2 : 1; }
  int input_count() const { return first_coordinate() + coordinates; }
};

TextureGeometry take_geometry(Decoder& decoder);
void take_texture_operand(Decoder& decoder, const TextureGeometry& geometry, Type coordinate_type);

// This gives the object of a lane's first input. A bad handle ends the launch.
const Texture& texture_of_lane(Warp& warp, const Instruction& instruction, int lane,
                               Texture::Kind kind);

// This calls visit(texture, lanes) for each object that the active lanes name. Mostly there is one.
template <class Function>
void for_each_texture(Warp& warp, const Instruction& instruction, Texture::Kind kind,
                      Function visit) {
  const auto handles = warp.read<std::uint64_t>(instruction.in(0));
  for (Mask left = warp.active; left != 0;) {
    const int first = first_lane(left);
    const Mask alike =
        left & lanes_where([&](int lane) { return handles[lane] == handles[first]; });
    visit(texture_of_lane(warp, instruction, first, kind), alike);
    left &= ~alike;
  }
}

bool decode_surface(Decoder& decoder);

}  // namespace course::sim::ptx
