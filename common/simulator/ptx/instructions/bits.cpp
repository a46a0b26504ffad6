// This file has logic, shifts, and the instructions that count, find and move bits.

#include "common/simulator/ptx/instructions/integer_types.hpp"

namespace course::sim::ptx {
namespace {

// A predicate is one mask for the whole warp, so a single operation serves all lanes.
template <class Operation>
void decode_logic(Decoder& decoder, Operation operation) {
  if (decoder.type() != Type::kPred) {
    return with_unsigned_type(decoder, decoder.type(), [&]<class T>(T) {
      decoder.vectorised([operation](T a, T b) -> T { return operation(a, b); });
    });
  }
  decoder.output<bool>();
  decoder.input<bool>(2);
  decoder.run([operation](Warp& warp, const Instruction& instruction) {
    warp.write_predicate(instruction.out(0), operation(warp.read<bool>(instruction.in(0)).mask,
                                                       warp.read<bool>(instruction.in(1)).mask));
  });
}

void decode_not(Decoder& decoder) {
  if (decoder.type() != Type::kPred) {
    return with_unsigned_type(decoder, decoder.type(), [&]<class T>(T) {
      if (decoder.is("cnot")) return decoder.lanewise([](T a) -> T { return a == 0; });
      decoder.vectorised([](T a) -> T { return ~a; });
    });
  }
  decoder.output<bool>();
  decoder.input<bool>();
  decoder.run([](Warp& warp, const Instruction& instruction) {
    warp.write_predicate(instruction.out(0), ~warp.read<bool>(instruction.in(0)).mask);
  });
}

// This is any function of three inputs. The last operand is its truth table.
void decode_lop3(Decoder& decoder) {
  decoder.vectorised([](std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t table) {
    std::uint32_t result = 0;
    for (int row = 0; row < 8; ++row)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(table >> row & 1);
    return result;
  });
}

// In C++ a shift by the whole width or more is undefined. On a GPU it shifts every bit out.
void decode_shift(Decoder& decoder) {
  with_unsigned_type(decoder, decoder.type(), [&]<class T>(T) {
    if (decoder.is("shl")) {
      decoder.vectorised([](T a, std::uint32_t count) -> T {
        const Bits<T> places = count;
        return places < kBitsIn<T> ? to_bits(a) << places : 0;
      });
    } else if (is_signed(decoder.type())) {
      decoder.vectorised([](std::make_signed_t<T> a, std::uint32_t count) {
        return static_cast<std::make_signed_t<T>>(a >> std::min(count, kBitsIn<T> - 1));
      });
    } else {
      decoder.vectorised([](T a, std::uint32_t count) -> T {
        const Bits<T> places = count;
        return places < kBitsIn<T> ? to_bits(a) >> places : 0;
      });
    }
  });
}

// This is how .clamp and .wrap bring a number of bits into range.
class BitCountLimit {
 public:
  explicit BitCountLimit(Decoder& decoder) {
    const int mode = decoder.take_one_of({"clamp", "wrap"});
    if (mode < 0) decoder.refuse();
    mask_ = mode == 0 ? ~0u : 31;
  }
  std::uint32_t operator()(std::uint32_t count) const { return std::min(count & mask_, 32u); }

 private:
  std::uint32_t mask_;
};

std::uint64_t joined_words(std::uint32_t low, std::uint32_t high) {
  return std::uint64_t{high} << 32 | low;
}

void decode_funnel_shift(Decoder& decoder) {
  const int direction = decoder.take_one_of({"l", "r"});
  if (direction < 0) decoder.refuse();
  decoder.vectorised([direction, limit = BitCountLimit(decoder)](
                         std::uint32_t low, std::uint32_t high, std::uint32_t count) {
    const std::uint64_t to_the_right = direction == 0 ? 32 - limit(count) : limit(count);
    return static_cast<std::uint32_t>(joined_words(low, high) >> to_the_right);
  });
}

// Each hexadecimal digit of the selector picks one of eight bytes. Its top bit asks for that byte's
// sign instead, in all eight bits.
std::uint32_t permuted_bytes(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
  std::uint32_t result = 0;
  for (int place = 0; place < 4; ++place) {
    const std::uint32_t digit = selector >> (4 * place);
    const std::uint32_t byte = ((digit & 4 ? high : low) >> (8 * (digit & 3))) & 0xff;
    result |= (digit & 8 ? (byte >> 7) * 0xff : byte) << (8 * place);
  }
  return result;
}

void decode_prmt(Decoder& decoder) {
  // In each of the named modes, two bits choose among four selectors.
  static constexpr std::uint16_t kSelectors[6][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  const int mode = decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  decoder.set_taint_rule(TaintRule::kPacks);
  if (mode < 0) {
    return decoder.vectorised(
        [](std::uint32_t a, std::uint32_t b, std::uint32_t c) { return permuted_bytes(a, b, c); });
  }
  decoder.lanewise([mode](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return permuted_bytes(a, b, kSelectors[mode][c % 4]);
  });
}

template <class T>
T reversed_bits(T value) {
  // This swaps the two halves, then the halves of each half, and so on.
  T mask = ~T{0};
  for (unsigned width = kBitsIn<T> / 2; width > 0; width /= 2) {
    mask ^= mask << width;
    value = (value >> width & mask) | (value << width & ~mask);
  }
  return value;
}

// This gives the place of the highest bit that differs from the sign, or -1.
template <class T>
void decode_bfind(Decoder& decoder) {
  decoder.lanewise([has_sign = is_signed(decoder.type()),
                    counts_from_top = decoder.take("shiftamt")](T a) -> std::int32_t {
    const int leading =
        has_sign && a >> (kBitsIn<T> - 1) ? std::countl_one(a) : std::countl_zero(a);
    if (leading == kBitsIn<T>) return -1;
    return counts_from_top ? leading : kBitsIn<T> - 1 - leading;
  });
}

template <class T>
T low_bits_set(std::uint32_t count) {
  return count < kBitsIn<T> ? (T{1} << count) - 1 : ~T{0};
}

// A field's start or length. The 32-bit instructions look only at its low byte.
template <class T>
std::uint32_t field_bound(std::uint32_t bits) {
  return std::min(sizeof(T) == 4 ? bits & 0xff : bits, kBitsIn<T>);
}

// The part of a field that lies beyond the register is filled like the bits above the field.
template <class T>
void decode_bfe(Decoder& decoder) {
  decoder.lanewise(
      [has_sign = T{is_signed(decoder.type())}](T a, std::uint32_t b, std::uint32_t c) -> T {
        const std::uint32_t start = field_bound<T>(b), length = field_bound<T>(c);
        const std::uint32_t end = std::min(start + length, kBitsIn<T>);
        const T mask = low_bits_set<T>(end - start);
        const T fill = length == 0 ? 0 : -(a >> ((end - 1) % kBitsIn<T>)&has_sign);
        return (a >> (start % kBitsIn<T>)&mask) | (fill & ~mask);
      });
}

template <class T>
void decode_bfi(Decoder& decoder) {
  decoder.set_taint_rule(TaintRule::kPacks);
  decoder.lanewise([](T field, T base, std::uint32_t c, std::uint32_t d) -> T {
    const std::uint32_t start = field_bound<T>(c), length = field_bound<T>(d);
    if (start >= kBitsIn<T>) return base;
    const T mask = low_bits_set<T>(length) << start;
    return (base & ~mask) | (field << start & mask);
  });
}

// These exist for 32 bits and for 64.
template <class T>
bool decode_bit_field(Decoder& decoder) {
  if (decoder.is("popc")) {
    decoder.lanewise([](T a) { return std::popcount(a); });
  } else if (decoder.is("clz")) {
    decoder.lanewise([](T a) { return std::countl_zero(a); });
  } else if (decoder.is("brev")) {
    decoder.lanewise([](T a) { return reversed_bits(a); });
  } else if (decoder.is("bfind")) {
    decode_bfind<T>(decoder);
  } else if (decoder.is("bfe")) {
    decode_bfe<T>(decoder);
  } else if (decoder.is("bfi")) {
    decode_bfi<T>(decoder);
  } else {
    return false;
  }
  return true;
}

void decode_bmsk(Decoder& decoder) {
  decoder.lanewise([limit = BitCountLimit(decoder)](std::uint32_t start, std::uint32_t length) {
    return static_cast<std::uint32_t>(low_bits_set<std::uint64_t>(limit(length)) << limit(start));
  });
}

void decode_szext(Decoder& decoder) {
  decoder.lanewise([limit = BitCountLimit(decoder), has_sign = is_signed(decoder.type())](
                       std::uint32_t a, std::uint32_t length) {
    return IntegerField(static_cast<int>(limit(length)), has_sign).extend(a);
  });
}

// This gives the place of the nth set bit from `base`, which is upwards if n is positive. It is -1
// if there are too few.
void decode_fns(Decoder& decoder) {
  decoder.lanewise([](std::uint32_t mask, std::uint32_t base, std::int32_t n) {
    if (n == 0) return base < 32 && (mask >> base & 1) ? base : ~0u;
    const int step = n > 0 ? 1 : -1;
    for (std::uint32_t place = base; place < 32; place += step) {
      if (mask >> place & 1) n -= step;
      if (n == 0) return place;
    }
    return ~0u;
  });
}

}  // namespace

bool decode_bits(Decoder& decoder) {
  if (decoder.is("and")) {
    decode_logic(decoder, [](auto a, auto b) { return a & b; });
  } else if (decoder.is("or")) {
    decode_logic(decoder, [](auto a, auto b) { return a | b; });
  } else if (decoder.is("xor")) {
    decode_logic(decoder, [](auto a, auto b) { return a ^ b; });
  } else if (decoder.is("not") || decoder.is("cnot")) {
    decode_not(decoder);
  } else if (decoder.is("lop3")) {
    decode_lop3(decoder);
  } else if (decoder.is("shl") || decoder.is("shr")) {
    decode_shift(decoder);
  } else if (decoder.is("shf")) {
    decode_funnel_shift(decoder);
  } else if (decoder.is("prmt")) {
    decode_prmt(decoder);
  } else if (decoder.is("bmsk")) {
    decode_bmsk(decoder);
  } else if (decoder.is("szext")) {
    decode_szext(decoder);
  } else if (decoder.is("fns")) {
    decode_fns(decoder);
  } else {
    return bits_of(decoder.type()) == 64 ? decode_bit_field<std::uint64_t>(decoder)
                                         : decode_bit_field<std::uint32_t>(decoder);
  }
  return true;
}

}  // namespace course::sim::ptx
