// This file has integer arithmetic. Sums and products wrap around, so they are worked out in
// unsigned types.

#include "common/simulator/ptx/instructions/integer_types.hpp"

namespace course::sim::ptx {
namespace {

// This is the type that holds any product of two Ts.
template <class T>
using Product = std::conditional_t<
    sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, Int128, Uint128>,
    std::conditional_t<sizeof(T) == 4,
                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                       std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>>>;

template <class T>
T high_half_of_product(T a, T b) {
  return static_cast<T>((Product<T>{a} * b) >> kBitsIn<T>);
}

template <class T>
T negated(T value) {
  return static_cast<T>(0 - to_bits(value));
}

std::int32_t saturated_to_int(std::int64_t value) {
  return static_cast<std::int32_t>(IntegerField(Type::kS32).saturate(value));
}

bool take_integer_saturation(Decoder& decoder) {
  return decoder.type() == Type::kS32 && decoder.take("sat");
}

// When a loop moves a pointer on, all lanes take the same step, so their pattern stays.
template <class T>
void add_keeping_pattern(Warp& warp, const Instruction& add) {
  const bool is_first_uniform = warp.is_uniform<T>(add.operands[1]);
  const Operand &sum = add.operands[0], &base = add.operands[is_first_uniform ? 2 : 1],
                &step = add.operands[is_first_uniform ? 1 : 2];
  if (warp.is_uniform<T>(base))
    return warp.write_uniform<T>(sum, warp.read_uniform<T>(base) + warp.read_uniform<T>(step),
                                 warp.active);
  const Values<T> bases = warp.read<T>(base);
  if (!warp.is_uniform<T>(step)) {
    const Values<T> steps = warp.read<T>(step);
    return warp.write_lanewise(sum, [&](int lane) -> T { return bases[lane] + steps[lane]; });
  }
  const AddressPattern pattern = warp.pattern_of(base);
  const T amount = warp.read_uniform<T>(step);
  warp.write_lanewise(sum, [&](int lane) -> T { return bases[lane] + amount; });
  if (sizeof(T) >= 4 && pattern.lanes == warp.active) warp.pattern_of(sum) = pattern;
}

void decode_integer_sum(Decoder& decoder) {
  const bool subtracts = decoder.is("sub");
  if (take_integer_saturation(decoder)) {
    return decoder.lanewise([subtracts](std::int32_t a, std::int32_t b) {
      return saturated_to_int(subtracts ? std::int64_t{a} - b : std::int64_t{a} + b);
    });
  }
  with_unsigned_type(decoder, decoder.type(), [&]<class T>(T) {
    if (subtracts) return decoder.vectorised([](T a, T b) -> T { return a - b; });
    decoder.output<T>();
    decoder.input<T>(2);
    decoder.run_vectorised(
        [](Warp& warp, const Instruction& add) { add_keeping_pattern<T>(warp, add); });
  });
}

void decode_low_product(Decoder& decoder) {
  with_unsigned_type(decoder, decoder.type(), [&]<class T>(T) {
    if (decoder.is("mul")) return decoder.vectorised([](T a, T b) -> T { return to_bits(a) * b; });
    decoder.vectorised([](T a, T b, T c) -> T { return to_bits(a) * b + c; });
  });
}

void decode_high_product(Decoder& decoder) {
  if (decoder.is("mad") && take_integer_saturation(decoder)) {
    return decoder.lanewise([](std::int32_t a, std::int32_t b, std::int32_t c) {
      return saturated_to_int(std::int64_t{high_half_of_product(a, b)} + c);
    });
  }
  with_integer_type(decoder, decoder.type(), [&]<class T>(T) {
    if (decoder.is("mad")) {
      decoder.lanewise(
          [](T a, T b, T c) -> T { return to_bits(high_half_of_product(a, b)) + to_bits(c); });
    } else if constexpr (sizeof(T) == 4) {  // This is how nvcc divides an int by a constant.
      decoder.vectorised([](T a, T b) { return high_half_of_product(a, b); });
    } else {
      decoder.lanewise([](T a, T b) { return high_half_of_product(a, b); });
    }
  });
}

void decode_wide_product(Decoder& decoder) {
  with_integer_type(decoder, decoder.type(), [&]<class T>(T) {
    using Wide = Product<T>;
    if constexpr (sizeof(T) == 8) {
      decoder.refuse();
    } else if (decoder.is("mul")) {
      decoder.vectorised([](T a, T b) { return Wide{a} * b; });
    } else {
      decoder.vectorised([](T a, T b, Bits<Wide> c) { return to_bits(Wide{a} * b) + c; });
    }
  });
}

void decode_integer_product(Decoder& decoder) {
  if (decoder.take("lo")) return decode_low_product(decoder);
  if (decoder.take("hi")) return decode_high_product(decoder);
  if (decoder.take("wide")) return decode_wide_product(decoder);
  decoder.refuse();
}

// mul24 and mad24 multiply the low 24 bits, and keep the low or the high 32 bits of the 48.
void decode_product_of_24_bits(Decoder& decoder) {
  const int half = decoder.take_one_of({"lo", "hi"});
  if (half < 0) decoder.refuse();
  const auto product = [field = IntegerField(24, is_signed(decoder.type())), half](
                           std::uint32_t a, std::uint32_t b) {
    return static_cast<std::int32_t>(
        (field.extend<std::int64_t>(a) * field.extend<std::int64_t>(b)) >> (16 * half));
  };
  if (decoder.is("mul24")) return decoder.lanewise(product);
  decoder.lanewise([product, saturates = take_integer_saturation(decoder)](
                       std::uint32_t a, std::uint32_t b, std::int32_t c) {
    const std::int64_t sum = std::int64_t{product(a, b)} + c;
    return saturates ? saturated_to_int(sum) : static_cast<std::int32_t>(sum);
  });
}

// The divisor is not zero.
template <class T>
T wrapping_quotient(T a, T b) {
  const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);  // INT_MIN / -1 overflows.
  const T dividend = negates ? negated(a) : a, divisor = negates ? 1 : b;
  if constexpr (sizeof(T) == 8) {
    return dividend / divisor;
  } else {
    // Processors have no vector instruction that divides integers, but doubles are exact enough.
    return static_cast<T>(static_cast<double>(dividend) / static_cast<double>(divisor));
  }
}

template <class T>
void divide_integers(Warp& warp, const Instruction& instruction, bool gives_remainder) {
  if (warp.is_uniform<T>(instruction.in(0)) && warp.is_uniform<T>(instruction.in(1))) {
    const T a = warp.read_uniform<T>(instruction.in(0)),
            b = warp.read_uniform<T>(instruction.in(1));
    if (b > 0)
      return warp.write_uniform<T>(instruction.out(0), gives_remainder ? a % b : a / b,
                                   warp.active);
  }
  const Values<T> a = warp.read<T>(instruction.in(0)), b = warp.read<T>(instruction.in(1));
  const Mask by_zero = warp.active & lanes_where([&](int lane) { return b[lane] == 0; });
  if (by_zero != 0) warp.announce({Misuse::Kind::kDivisionByZero}, by_zero);

  Lanes<Bits<T>> results = for_lanes(
      [&](int lane) { return to_bits(wrapping_quotient<T>(a[lane], b[lane] == 0 ? 1 : b[lane])); });
  if (gives_remainder) {
    for (int lane = 0; lane < kLanes; ++lane)
      results[lane] = to_bits(a[lane]) - results[lane] * to_bits(b[lane]);
  }
  for (const int lane : EachLane(by_zero)) results[lane] = ~Bits<T>{0};
  warp.write_bits(instruction.out(0), results, warp.active);
}

void decode_integer_division(Decoder& decoder) {
  with_integer_type(decoder, decoder.type(), [&]<class T>(T) {
    decoder.output<T>();
    decoder.input<T>(2);
    const auto divide = [gives_remainder = decoder.is("rem")](Warp& warp,
                                                              const Instruction& instruction) {
      divide_integers<T>(warp, instruction, gives_remainder);
    };
    if constexpr (sizeof(T) == 4) {
      decoder.run_vectorised(divide);
    } else {
      decoder.run(divide);
    }
  });
}

void decode_integer_sign(Decoder& decoder) {
  with_unsigned_type(decoder, decoder.type(), [&]<class Unsigned>(Unsigned) {
    using T = std::make_signed_t<Unsigned>;
    if (decoder.is("neg")) return decoder.vectorised([](T a) { return negated(a); });
    decoder.vectorised([](T a) { return a < 0 ? negated(a) : a; });
  });
}

void decode_integer_extreme(Decoder& decoder) {
  const bool is_min = decoder.is("min");
  if (decoder.type() == Type::kS32 && decoder.take("relu")) {
    return decoder.lanewise([is_min](std::int32_t a, std::int32_t b) {
      return std::max(is_min ? std::min(a, b) : std::max(a, b), 0);
    });
  }
  with_integer_type(decoder, decoder.type(), [&]<class T>(T) {
    if (is_min) return decoder.vectorised([](T a, T b) { return a < b ? a : b; });
    decoder.vectorised([](T a, T b) { return a < b ? b : a; });
  });
}

void decode_sum_of_absolute_difference(Decoder& decoder) {
  with_integer_type(decoder, decoder.type(), [&]<class T>(T) {
    decoder.lanewise([](T a, T b, T c) -> T {
      return to_bits(std::max(a, b)) - to_bits(std::min(a, b)) + to_bits(c);
    });
  });
}

}  // namespace

bool decode_integer(Decoder& decoder) {
  if (decoder.types().empty() || !is_integer(decoder.types().front())) return false;
  if (decode_carry(decoder) || decode_packed_integer(decoder)) return true;

  if (decoder.is("add") || decoder.is("sub")) {
    decode_integer_sum(decoder);
  } else if (decoder.is("mul") || decoder.is("mad")) {
    decode_integer_product(decoder);
  } else if (decoder.is("mul24") || decoder.is("mad24")) {
    decode_product_of_24_bits(decoder);
  } else if (decoder.is("div") || decoder.is("rem")) {
    decode_integer_division(decoder);
  } else if (decoder.is("neg") || decoder.is("abs")) {
    decode_integer_sign(decoder);
  } else if (decoder.is("min") || decoder.is("max")) {
    decode_integer_extreme(decoder);
  } else if (decoder.is("sad")) {
    decode_sum_of_absolute_difference(decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace course::sim::ptx
