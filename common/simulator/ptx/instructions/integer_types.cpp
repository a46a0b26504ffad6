#include "common/simulator/ptx/instructions/integer_types.hpp"

namespace course::sim::ptx {
namespace {

// The decoder has to know a float from an integer, because a constant such as 1.0 may stand for it.
template <class Visitor>
void with_operand_type(const Decoder& decoder, Type type, Visitor visit) {
  if (type == Type::kF32) return visit(float{});
  if (type == Type::kF64) return visit(double{});
  if (type == Type::kS8) return visit(std::int8_t{});
  if (type == Type::kU8) return visit(std::uint8_t{});
  with_integer_type(decoder, type, visit);
}

}  // namespace

void take_output(Decoder& decoder, Type type) {
  with_operand_type(decoder, type, [&]<class T>(T) { decoder.output<T>(); });
}

void take_input(Decoder& decoder, Type type, int count) {
  with_operand_type(decoder, type, [&]<class T>(T) { decoder.input<T>(count); });
}

std::uint64_t read_lane_bits(const Warp& warp, const Operand& from, int lane) {
  return from.width == Operand::Width::k64 ? warp.read<std::uint64_t>(from)[lane]
                                           : warp.read<std::uint32_t>(from)[lane];
}

void write_lane_bits(Warp& warp, const Operand& to, int lane, std::uint64_t bits) {
  if (to.width == Operand::Width::k64) {
    warp.write_lane(to, lane, bits);
  } else {
    warp.write_lane(to, lane, static_cast<std::uint32_t>(bits));
  }
}

}  // namespace course::sim::ptx
