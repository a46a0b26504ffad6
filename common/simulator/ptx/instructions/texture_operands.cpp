#include "common/simulator/ptx/instructions/texture_operands.hpp"

#include "common/simulator/ptx/translator.hpp"

namespace course::sim::ptx {

TextureGeometry take_geometry(Decoder& decoder) {
  constexpr std::array<TextureGeometry, 7> kGeometries = {
      {{1}, {2}, {3}, {1, true}, {2, true}, {3, false, true}, {3, true, true}}};
  const int geometry = decoder.take_one_of({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
  if (geometry < 0) decoder.refuse();
  return kGeometries[geometry];
}

void take_texture_operand(Decoder& decoder, const TextureGeometry& geometry, Type coordinate_type) {
  const Term& operand = decoder.next_term();
  if (operand.kind != Term::Kind::kAddress || operand.parts.size() != 2) decoder.refuse();
  // A list of three is padded to four, and a single coordinate may go without braces.
  const Term& place = operand.parts[1];
  const std::span<const Term> numbers =
      place.kind == Term::Kind::kList ? std::span(place.parts) : std::span(&place, 1);
  if (std::ssize(numbers) < geometry.input_count() - 1) decoder.refuse();

  Translator& translator = decoder.translator();
  decoder.add_input(translator.input(operand.parts[0], Type::kU64));
  for (int input = 1; input < geometry.input_count(); ++input) {
    const Type type = input < geometry.first_coordinate() ? Type::kU32 : coordinate_type;
    decoder.add_input(translator.input(numbers[input - 1], type));
  }
  decoder.skip_term();
}

const Texture& texture_of_lane(Warp& warp, const Instruction& instruction, int lane,
                               Texture::Kind kind) {
  const std::uint64_t handle = warp.read<std::uint64_t>(instruction.in(0))[lane];
  TextureTable& table = TextureTable::instance();
  if (const Texture* texture = table.find(handle, kind)) return *texture;
  warp.active = kLaneBit[lane];  // So that the finding names this thread.
  warp.fail(Failure::Kind::kCrash, "uses " + table.describe_bad_handle(handle, kind),
            "create the object before the launch, check that the call succeeded, and destroy it "
            "only afterwards.");
}

}  // namespace course::sim::ptx
