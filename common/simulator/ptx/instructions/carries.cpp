// This file has arithmetic on integers that are longer than a register. An instruction with .cc
// writes the thread's carry flag, and addc, subc and madc read it.

#include "common/simulator/ptx/instructions/integer_types.hpp"

namespace course::sim::ptx {
namespace {

struct CarriedSum {
  enum class Kind : std::uint8_t { kAdd, kSubtract, kLowProduct, kHighProduct };

  Kind kind;
  Type type;
  bool reads_carry, writes_carry;

  void operator()(Warp& warp, const Instruction& instruction) const {
    const int width = bits_of(type);
    const IntegerField factor(type), word(width, false);
    for (const int lane : EachLane(warp.active)) {
      const auto input = [&](int i) { return read_lane_bits(warp, instruction.in(i), lane); };
      std::uint64_t a = input(0), b = input(1);
      if (kind == Kind::kSubtract) {
        b = ~b;  // A GPU works out a + ~b + 1, so the flag is clear after a borrow.
      } else if (kind != Kind::kAdd) {
        const Uint128 product = static_cast<Uint128>(factor.value(a)) * factor.value(b);
        a = static_cast<std::uint64_t>(kind == Kind::kHighProduct ? product >> width : product);
        b = input(2);
      }
      const bool carry = reads_carry ? warp.read<bool>(instruction.inputs().back())[lane]
                                     : kind == Kind::kSubtract;
      const Int128 sum = word.value(a) + word.value(b) + carry;
      write_lane_bits(warp, instruction.out(0), lane, static_cast<std::uint64_t>(sum));
      if (writes_carry) warp.write_lane(instruction.out(1), lane, sum > word.highest());
    }
  }
};

CarriedSum::Kind take_kind_of_carried_sum(Decoder& decoder) {
  if (decoder.name().starts_with("add")) return CarriedSum::Kind::kAdd;
  if (decoder.name().starts_with("sub")) return CarriedSum::Kind::kSubtract;
  if (decoder.take("lo")) return CarriedSum::Kind::kLowProduct;
  if (decoder.take("hi")) return CarriedSum::Kind::kHighProduct;
  decoder.refuse();
}

}  // namespace

bool decode_carry(Decoder& decoder) {
  const bool reads_carry = decoder.is("addc") || decoder.is("subc") || decoder.is("madc");
  if (!reads_carry && !decoder.has("cc")) return false;

  const CarriedSum sum{take_kind_of_carried_sum(decoder), decoder.type(), reads_carry,
                       decoder.take("cc")};
  if (sum.writes_carry) decoder.writes_carry();
  if (sum.reads_carry) decoder.reads_carry();
  take_output(decoder, sum.type);
  decoder.output<bool>(sum.writes_carry);
  take_input(decoder, sum.type, decoder.name().starts_with("mad") ? 3 : 2);
  decoder.input<bool>(sum.reads_carry);
  decoder.run(sum);
  return true;
}

}  // namespace course::sim::ptx
