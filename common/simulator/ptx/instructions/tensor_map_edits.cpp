// This file has the instructions with which a kernel changes a tensor map: tensormap.replace, and
// tensormap.cp_fenceproxy, which copies one from shared to global memory.

#include <cstring>

#include "common/simulator/memory/tensor_map.hpp"
#include "common/simulator/ptx/instructions/fragment.hpp"

namespace course::sim::ptx {
namespace {

// The first four have a value for each dimension.
enum class MapField : std::uint8_t {
  kBox,
  kSize,
  kStride,
  kElementStride,
  kStart,
  kRank,
  kElement,
  kInterleave,
  kSwizzle,
  kFill,
};

TensorElement element_numbered(std::uint64_t number) {
  // PTX's numbers differ from the driver's in these three.
  constexpr std::array kFromEight{TensorElement::kF32Ftz, TensorElement::kF64,
                                  TensorElement::kBf16};
  return number >= 8 && number <= 10 ? kFromEight[number - 8] : static_cast<TensorElement>(number);
}

void replace_field(TensorMap& map, MapField field, std::size_t dimension, std::uint64_t value) {
  switch (field) {
    case MapField::kBox:
      map.box[dimension] = value;
      break;
    case MapField::kSize:
      map.sizes[dimension] = value;
      break;
    case MapField::kStride:  // As in the driver, stride 0 is that of dimension 1.
      if (dimension + 1 < kMostTensorRank) map.strides[dimension + 1] = value / 16 * 16;
      break;
    case MapField::kElementStride:
      map.element_strides[dimension] = value;
      break;
    case MapField::kStart:
      map.start = value;
      break;
    case MapField::kRank:
      map.rank = static_cast<int>(value) + 1;
      break;
    case MapField::kElement:
      map.element = element_numbered(value);
      break;
    case MapField::kInterleave:
      map.interleave = static_cast<Interleave>(value);
      break;
    case MapField::kSwizzle:
      map.swizzle = static_cast<Swizzle>(value);
      break;
    case MapField::kFill:
      map.fills_with_nan = value != 0;
      break;
  }
}

using MapBytes = std::array<std::byte, kTensorMapBytes>;

// One lane reads or writes a whole map, 16 bytes at a time.
void transfer_map(Warp& warp, int lane, const Operand& address, Action action, MapBytes& map) {
  constexpr int kPiece = 16;
  Lanes<Address> addresses = warp.addresses(address);
  for (int done = 0; done < kTensorMapBytes; done += kPiece, addresses[lane] += kPiece) {
    std::byte* const place = warp.locate({action, kPiece}, addresses, kLaneBit[lane])[lane];
    if (action == Action::kRead) {
      std::memcpy(&map[done], place, kPiece);
    } else {
      std::memcpy(place, &map[done], kPiece);
    }
  }
}

void decode_field_replacement(Decoder& decoder) {
  const int choice = decoder.take_one_of({"box_dim", "global_dim", "global_stride",
                                          "element_stride", "global_address", "rank", "elemtype",
                                          "interleave_layout", "swizzle_mode", "fill_mode"});
  if (choice < 0 || !decoder.take("tile") || !decoder.take("b1024")) decoder.refuse();
  const auto field = static_cast<MapField>(choice);
  decoder.address(decoder.take_one_of({"global", "shared::cta"}) == 1);
  const std::size_t dimension = field <= MapField::kElementStride ? decoder.immediate() : 0;
  if (dimension >= kMostTensorRank) decoder.refuse();
  const bool is_wide = decoder.type() == Type::kB64;
  is_wide ? decoder.input<std::uint64_t>() : decoder.input<std::uint32_t>();

  decoder.run([=](Warp& warp, const Instruction& instruction) {
    for (const int lane : EachLane(warp.active)) {
      MapBytes bytes;
      transfer_map(warp, lane, instruction.in(0), Action::kRead, bytes);
      // A kernel may also build a map from zeros, one field at a time.
      TensorMap map = read_tensor_map(bytes.data()).value_or(TensorMap{.rank = 1});
      replace_field(map, field, dimension,
                    is_wide ? warp.read<std::uint64_t>(instruction.in(1))[lane]
                            : warp.read<std::uint32_t>(instruction.in(1))[lane]);
      write_tensor_map(map, bytes.data());
      transfer_map(warp, lane, instruction.in(0), Action::kWrite, bytes);
    }
  });
}

void decode_map_copy(Decoder& decoder) {
  for (const char* modifier :
       {"global", "shared::cta", "tensormap::generic", "release", "sync", "aligned"})
    decoder.take(modifier);
  decoder.take_one_of({"cta", "cluster", "gpu", "sys"});
  decoder.address(false);
  decoder.address(true);
  if (decoder.immediate() != kTensorMapBytes) decoder.refuse();
  decoder.set_flow(Flow::kWholeWarp);
  decoder.run([](Warp& warp, const Instruction& instruction) {
    MapBytes bytes;
    transfer_map(warp, 0, instruction.in(1), Action::kRead, bytes);
    transfer_map(warp, 0, instruction.in(0), Action::kWrite, bytes);
  });
}

}  // namespace

bool decode_tensor_map_edit(Decoder& decoder) {
  if (!decoder.is("tensormap")) return false;
  const int operation = decoder.take_one_of({"replace", "cp_fenceproxy"});
  if (operation < 0) decoder.refuse();
  operation == 0 ? decode_field_replacement(decoder) : decode_map_copy(decoder);
  decoder.set_taint_rule(TaintRule::kUses);
  return true;
}

}  // namespace course::sim::ptx
