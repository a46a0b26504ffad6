// This file has cvt. One class converts any types, a lane at a time. The common cases are
// vectorised too.

#include "common/simulator/ptx/instructions/float_modifiers.hpp"
#include "common/simulator/ptx/instructions/integer_types.hpp"

namespace course::sim::ptx {
namespace {

constexpr bool is_fp8_pair(Type type) { return type == Type::kE4m3x2 || type == Type::kE5m2x2; }

// For a pair, it is the format of each part.
FloatFormat format_of_type(Type type) {
  if (type == Type::kF64) return kDoubleFormat;
  if (type == Type::kF32) return kSingleFormat;
  if (type == Type::kTf32) return kTf32Format;
  if (type == Type::kE4m3x2) return kE4m3Format;
  if (type == Type::kE5m2x2) return kE5m2Format;
  return is_bfloat(type) ? kBfloatFormat : kHalfFormat;
}

template <class T>
T round_to_whole(T value, Rounding rounding) {
  if (rounding == Rounding::kTowardsZero) return std::trunc(value);
  if (rounding == Rounding::kDown) return std::floor(value);
  if (rounding == Rounding::kUp) return std::ceil(value);
  return std::nearbyint(value);
}

struct Conversion {
  explicit Conversion(Decoder& decoder)
      : to(decoder.types().front()),
        from(decoder.type()),
        flushes(decoder.take("ftz")),
        saturates(decoder.take("sat")),
        stays_finite(decoder.take("satfinite")),
        has_relu(decoder.take("relu")) {
    const int whole_mode = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"});
    rounds_to_whole = whole_mode >= 0;
    rounding = rounds_to_whole ? static_cast<Rounding>(whole_mode)
                               : take_rounding(decoder).value_or(Rounding::kNearestEven);
  }

  void operator()(Warp& warp, const Instruction& instruction) const {
    for (const int lane : EachLane(warp.active)) {
      const std::uint64_t first = read_lane_bits(warp, instruction.in(0), lane);
      std::uint64_t result = convert(first);
      if (instruction.input_count == 2) {  // The first of two floats goes into the upper half.
        result = result << bits_of(to) / 2 | convert(read_lane_bits(warp, instruction.in(1), lane));
      } else if (is_half_pair(from) || is_fp8_pair(from)) {
        result |= convert(first >> bits_of(from) / 2) << bits_of(to) / 2;
      }
      write_lane_bits(warp, instruction.out(0), lane, result);
    }
  }

  Type to, from;
  bool flushes, saturates, stays_finite, has_relu, rounds_to_whole;
  Rounding rounding;

 private:
  std::uint64_t convert(std::uint64_t bits) const {
    if (is_integer(from)) return from_integer(IntegerField(from).value(bits));
    double value = value_of_float(format_of_type(from), bits);
    if (flushes && from == Type::kF32 && to != Type::kF16)
      value = flush_subnormal(static_cast<float>(value));
    if (rounds_to_whole) value = round_to_whole(value, rounding);
    if (is_integer(to)) return to_integer(value);
    if (saturates) value = clamp_to_unit_range(value);
    if (has_relu) value = clamp_to_positive(value);
    return std::isnan(value) ? converted_nan(bits) : to_float(value);
  }

  // Between integers, only cvt.sat comes here.
  std::uint64_t from_integer(Int128 value) const {
    if (is_integer(to)) return static_cast<std::uint64_t>(IntegerField(to).saturate(value));
    if (saturates) value = value > 0;
    const auto magnitude = static_cast<std::uint64_t>(value < 0 ? -value : value);
    return round_to_format(format_of_type(to), value < 0, magnitude, 0, rounding);
  }

  // In C++ a value that is out of range is undefined. A GPU gives the nearest integer that it can.
  std::uint64_t to_integer(double value) const {
    const IntegerField field(to);
    if (std::isnan(value)) {
      const bool has_64_bits = from == Type::kF64 || bits_of(to) == 64;
      return has_64_bits ? field.extend(std::uint64_t{1} << (bits_of(to) - 1)) : 0;
    }
    const auto whole = static_cast<Int128>(std::clamp(value, -0x1p64, 0x1p64));
    return static_cast<std::uint64_t>(field.saturate(whole));
  }

  std::uint64_t to_float(double value) const {
    const FloatFormat format = format_of_type(to);
    const std::uint64_t bits = round_to_format(format, value, rounding);
    std::uint64_t magnitude = bits & ~format.sign_bit();
    if (stays_finite) magnitude = std::min(magnitude, format.largest());
    if (flushes && to == Type::kF32) {
      // A GPU rounds to the full 24 bits, as if exponents had no limit, before it decides.
      const std::uint64_t scaled = round_to_format(format, value * 0x1p24, rounding);
      if (std::abs(from_bits<float>(scaled)) < 0x1p-102f) magnitude = 0;
    }
    return ((bits & format.sign_bit()) | magnitude) << (to == Type::kTf32 ? 13 : 0);
  }

  // To or from a double, a NaN keeps its sign and the top of its fraction, and becomes quiet.
  std::uint64_t converted_nan(std::uint64_t bits) const {
    const FloatFormat source = format_of_type(from), target = format_of_type(to);
    // A GPU has no instruction for .rna. Its integer arithmetic cuts a NaN short, and .satfinite
    // takes one step down from it as from an infinity.
    if (rounding == Rounding::kNearestAway) return ((bits >> 13) - stays_finite) << 13;
    if (to == Type::kTf32) return target.nan() << 13;
    if (flushes && from == Type::kF32) bits = kFloatNan;
    if (from != Type::kF64 && to != Type::kF64) return target.nan();
    const std::uint64_t fraction =
        bits << (64 - source.fraction_bits) >> (64 - target.fraction_bits);
    return (bits & source.sign_bit() ? target.sign_bit() : 0) | (target.largest() + 1) |
           target.smallest_normal() / 2 | fraction;
  }
};

// The operands have been taken already.
template <class From, class Function>
void convert_all_lanes(Decoder& decoder, Function function) {
  decoder.run_vectorised([function](Warp& warp, const Instruction& instruction) {
    const Operand& source = instruction.in(0);
    if (warp.is_uniform<From>(source))
      return warp.write_uniform(instruction.out(0), function(warp.read_uniform<From>(source)),
                                warp.active);
    const Values<From> values = warp.read<From>(source);
    warp.write_lanewise(instruction.out(0), [&](int lane) { return function(values[lane]); });
  });
}

template <class To, class From>
void resize_integer(Decoder& decoder, IntegerField to, IntegerField from) {
  convert_all_lanes<From>(decoder, [to, from](From a) { return to.extend(from.extend<To>(a)); });
}

bool vectorise_from_integer(Decoder& decoder, const Conversion& cvt) {
  if (cvt.saturates || cvt.rounding != Rounding::kNearestEven) return false;
  const bool is_from_64 = bits_of(cvt.from) == 64, is_to_64 = bits_of(cvt.to) == 64;
  const IntegerField from(cvt.from);
  if (is_integer(cvt.to)) {
    const auto resize = is_to_64 ? (is_from_64 ? resize_integer<std::uint64_t, std::uint64_t>
                                               : resize_integer<std::uint64_t, std::uint32_t>)
                                 : (is_from_64 ? resize_integer<std::uint32_t, std::uint64_t>
                                               : resize_integer<std::uint32_t, std::uint32_t>);
    resize(decoder, IntegerField(cvt.to), from);
    return true;
  }
  if (cvt.to != Type::kF32 && cvt.to != Type::kF64) return false;

  const auto convert_as = [&]<class T>(T) {
    const auto extended = [from](T a) { return static_cast<T>(from.extend(to_bits(a))); };
    if (is_to_64) return convert_all_lanes<T>(decoder, [=](T a) -> double { return extended(a); });
    convert_all_lanes<T>(decoder, [=](T a) -> float { return extended(a); });
  };
  if (is_from_64) {
    is_signed(cvt.from) ? convert_as(std::int64_t{}) : convert_as(std::uint64_t{});
  } else {
    cvt.from == Type::kU32 ? convert_as(std::uint32_t{}) : convert_as(std::int32_t{});
  }
  return true;
}

template <class To, class From>
To saturated_integer(From whole) {
  using Limits = std::numeric_limits<To>;
  constexpr auto kLowest = static_cast<From>(Limits::min());
  constexpr auto kTooHigh = static_cast<From>(std::int64_t{Limits::max()} + 1);
  const From not_too_low = whole > kLowest ? whole : kLowest;
  const auto in_range = static_cast<To>(not_too_low < kTooHigh ? not_too_low : 0);
  const To number = whole >= kTooHigh ? Limits::max() : in_range;
  return std::isnan(whole) ? static_cast<To>(sizeof(From) == 8 ? 0x80000000 : 0) : number;
}

// These are conversions from a float or a double to a whole number, of 32 bits or of the same type.
template <class From>
bool vectorise_to_whole(Decoder& decoder, const Conversion& cvt) {
  const auto convert_with = [&](auto finish) {
    decoder.run_vectorised([cvt, finish](Warp& warp, const Instruction& instruction) {
      const Values<From> a = warp.read<From>(instruction.in(0));
      const From smallest = cvt.flushes ? std::numeric_limits<From>::min() : 0;
      const auto round_all = [&](Rounding rounding) {
        return for_lanes([&](int lane) {
          return round_to_whole(std::abs(a[lane]) < smallest ? a[lane] * 0 : a[lane], rounding);
        });
      };
      const Lanes<From> wholes =
          cvt.rounding == Rounding::kTowardsZero ? round_all(Rounding::kTowardsZero)
          : cvt.rounding == Rounding::kDown      ? round_all(Rounding::kDown)
          : cvt.rounding == Rounding::kUp        ? round_all(Rounding::kUp)
                                                 : round_all(Rounding::kNearestEven);
      warp.write(instruction.out(0), [&](int lane) { return finish(wholes[lane]); });
    });
  };
  if (cvt.to == Type::kS32) {
    convert_with([](From whole) { return saturated_integer<std::int32_t>(whole); });
  } else if (cvt.to == Type::kU32) {
    convert_with([](From whole) { return saturated_integer<std::uint32_t>(whole); });
  } else if (cvt.to == cvt.from && !cvt.saturates) {
    convert_with([](From whole) { return with_gpu_nan(whole, whole); });
  } else {
    return false;
  }
  return true;
}

void vectorise_to_half_pair(Decoder& decoder, bool is_bfloat) {
  decoder.run_vectorised([is_bfloat](Warp& warp, const Instruction& instruction) {
    Lanes<std::uint32_t> pairs{};
    for (const Operand& input : instruction.inputs()) {
      const Values<float> a = warp.read<float>(input);
      for (int lane = 0; lane < kLanes; ++lane)
        pairs[lane] =
            pairs[lane] << 16 | (is_bfloat ? float_to_bfloat(a[lane]) : float_to_half(a[lane]));
    }
    warp.write_bits(instruction.out(0), pairs, warp.active);
  });
}

// --use_fast_math puts .ftz on these.
bool vectorise_flushing(Decoder& decoder, const Conversion& cvt) {
  if (cvt.to == Type::kF64 && cvt.from == Type::kF32) {
    convert_all_lanes<float>(
        decoder, [](float a) { return double{with_canonical_nan(flush_subnormal(a))}; });
  } else if (cvt.to == Type::kF32 && cvt.from == Type::kF64) {
    convert_all_lanes<double>(decoder, [](double a) {
      return static_cast<float>(is_subnormal_at_full_precision(a) ? a * 0 : a);
    });
  } else {
    return false;
  }
  return true;
}

bool vectorise_between_floats(Decoder& decoder, const Conversion& cvt) {
  const auto is = [&](Type to, Type from) { return cvt.to == to && cvt.from == from; };
  if (is(Type::kF32, Type::kF32) && cvt.saturates) {  // expf() has one.
    convert_all_lanes<float>(decoder, [smallest = cvt.flushes ? 0x1p-126f : 0](float a) {
      return clamp_to_unit_range(a < smallest ? 0 : a);
    });
    return true;
  }
  if (cvt.saturates || cvt.stays_finite || cvt.has_relu || cvt.rounding != Rounding::kNearestEven)
    return false;

  if (cvt.flushes) return vectorise_flushing(decoder, cvt);

  if (is_half_pair(cvt.to) && cvt.from == Type::kF32) {
    vectorise_to_half_pair(decoder, is_bfloat(cvt.to));
  } else if (is(Type::kF64, Type::kF32)) {
    convert_all_lanes<float>(decoder, [](float a) { return double{a}; });
  } else if (is(Type::kF32, Type::kF64)) {
    convert_all_lanes<double>(decoder, [](double a) { return static_cast<float>(a); });
  } else if (is(Type::kF32, Type::kF16)) {
    convert_all_lanes<std::uint16_t>(
        decoder, [](std::uint16_t a) { return with_canonical_nan(half_to_float(a)); });
  } else if (is(Type::kF16, Type::kF32)) {
    convert_all_lanes<float>(decoder, [](float a) { return float_to_half(a); });
  } else if (is(Type::kF32, Type::kBf16)) {
    convert_all_lanes<std::uint16_t>(decoder, [](std::uint16_t a) { return bfloat_to_float(a); });
  } else if (is(Type::kBf16, Type::kF32)) {
    convert_all_lanes<float>(decoder, [](float a) { return float_to_bfloat(a); });
  } else {
    return false;
  }
  return true;
}

// This returns whether the conversion is a common one.
bool vectorise_conversion(Decoder& decoder, const Conversion& cvt) {
  if (is_integer(cvt.from)) return vectorise_from_integer(decoder, cvt);
  if (!cvt.rounds_to_whole) return vectorise_between_floats(decoder, cvt);
  if (cvt.from == Type::kF32) return vectorise_to_whole<float>(decoder, cvt);
  return cvt.from == Type::kF64 && !cvt.flushes && vectorise_to_whole<double>(decoder, cvt);
}

// cvt.pack saturates two integers, and shifts them into the low bits of a third, if there is one.
void decode_pack(Decoder& decoder) {
  const Type type = decoder.types().front();
  const auto pack = [field = IntegerField(type), width = bits_of(type)](
                        std::int32_t a, std::int32_t b, std::uint32_t rest) {
    for (const std::int32_t value : {a, b})
      rest = rest << width | static_cast<std::uint32_t>(field.saturate(value) & field.mask());
    return rest;
  };
  if (!decoder.take("sat")) decoder.refuse();
  if (decoder.operands_left() == 4) return decoder.lanewise(pack);
  decoder.lanewise([pack](std::int32_t a, std::int32_t b) { return pack(a, b, 0); });
}

}  // namespace

bool decode_conversion(Decoder& decoder) {
  if (!decoder.is("cvt")) return false;
  if (decoder.types().size() < 2) decoder.refuse();
  if (decoder.take("pack")) {
    decode_pack(decoder);
    return true;
  }

  const Conversion cvt(decoder);
  const bool makes_pair = is_half_pair(cvt.to) || is_fp8_pair(cvt.to);
  take_output(decoder, cvt.to);
  take_input(decoder, cvt.from, makes_pair && cvt.from == Type::kF32 ? 2 : 1);
  if (!vectorise_conversion(decoder, cvt)) decoder.run(cvt);
  return true;
}

}  // namespace course::sim::ptx
