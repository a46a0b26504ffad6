#pragma once

// This file shows how a PTX integer type that is known only at run time chooses a C++ type.

#include <algorithm>
#include <limits>

#include "common/simulator/ptx/decoder.hpp"

namespace course::sim::ptx {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <class T>
inline constexpr unsigned kBitsIn = 8 * sizeof(T);

constexpr bool is_integer_pair(Type type) { return type == Type::kU16x2 || type == Type::kS16x2; }

// This calls visit(T{}) with the unsigned type of that many bits. Most instructions give the same
// bits whether their operands have signs or not, and so one function serves both.
template <class Visitor>
void with_unsigned_type(const Decoder& decoder, Type type, Visitor visit) {
  if (is_integer_pair(type)) decoder.refuse();
  if (bits_of(type) == 16) return visit(std::uint16_t{});
  if (bits_of(type) == 32) return visit(std::uint32_t{});
  if (bits_of(type) == 64) return visit(std::uint64_t{});
  decoder.refuse();
}

// The same, but T has a sign if the PTX type has.
template <class Visitor>
void with_integer_type(const Decoder& decoder, Type type, Visitor visit) {
  with_unsigned_type(decoder, type, [&]<class T>(T zero) {
    is_signed(type) ? visit(std::make_signed_t<T>{}) : visit(zero);
  });
}

// This is an integer of any width, in the low bits of a wider one. Rare instructions keep one of
// these, and so they need no template.
class IntegerField {
 public:
  IntegerField(int bits, bool has_sign)
      : mask_(bits == 0 ? 0 : ~std::uint64_t{0} >> (64 - bits)),
        sign_bit_(has_sign ? mask_ - mask_ / 2 : 0) {}
  explicit IntegerField(Type type) : IntegerField(bits_of(type), is_signed(type)) {}

  // This fills the bits above the field with its sign, or with zeros.
  template <class T>
  T extend(T bits) const {
    const auto sign_bit = static_cast<T>(sign_bit_);
    return ((bits & static_cast<T>(mask_)) ^ sign_bit) - sign_bit;
  }

  Int128 value(std::uint64_t bits) const { return extend<Int128>(bits); }
  Int128 lowest() const { return -Int128{sign_bit_}; }
  Int128 highest() const { return mask_ - sign_bit_; }
  Int128 saturate(Int128 value) const { return std::clamp(value, lowest(), highest()); }
  std::uint64_t mask() const { return mask_; }

 private:
  std::uint64_t mask_, sign_bit_;
};

// This takes an operand whose type is known only at run time. A floating-point one counts as its
// bits.
void take_output(Decoder& decoder, Type type);
void take_input(Decoder& decoder, Type type, int count = 1);

bool decode_carry(Decoder& decoder);
bool decode_packed_integer(Decoder& decoder);

}  // namespace course::sim::ptx
