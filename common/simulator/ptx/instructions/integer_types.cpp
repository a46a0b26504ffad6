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

}  // namespace course::sim::ptx
