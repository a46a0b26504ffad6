#pragma once

// This file has the modifiers that floating-point instructions of all widths share.

#include <optional>

#include "common/simulator/ptx/decoder.hpp"
#include "common/simulator/ptx/instructions/narrow_floats.hpp"

namespace course::sim::ptx {

constexpr bool is_bfloat(Type type) { return type == Type::kBf16 || type == Type::kBf16x2; }
constexpr bool is_half_pair(Type type) { return type == Type::kF16x2 || type == Type::kBf16x2; }
constexpr bool is_half_precision(Type type) {
  return type == Type::kF16 || type == Type::kBf16 || is_half_pair(type);
}

inline std::optional<Rounding> take_rounding(Decoder& decoder) {
  const int mode = decoder.take_one_of({"rn", "rz", "rm", "rp", "rna"});
  return mode < 0 ? std::nullopt : std::optional(static_cast<Rounding>(mode));
}

// This makes the processor round in another direction for a while. The compiler knows nothing of
// that, but it cannot move arithmetic out of the scope if the operands are loaded and stored inside
// it.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : is_directed_(rounding != Rounding::kNearestEven) {
    if (is_directed_) set(rounding);
  }
  ~RoundingScope() {
    if (is_directed_) set(Rounding::kNearestEven);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;

 private:
  static void set(Rounding rounding);

  bool is_directed_;
};

template <class... Inputs>
float with_gpu_nan(float result, Inputs... /*inputs*/) {
  return with_canonical_nan(result);
}

// In double precision, a NaN that goes in comes out again, as a quiet one. Of several, the last of
// these inputs wins.
template <class... Inputs>
double with_gpu_nan(double result, Inputs... inputs) {
  std::uint64_t nan = 0xfff8000000000000;
  ((nan = std::isnan(inputs) ? to_bits(inputs) | 0x0008000000000000 : nan), ...);
  return std::isnan(result) ? from_bits<double>(nan) : result;
}

// This is .ftz, if the instruction has it. If not, the limit is zero, and so no branch is needed.
class Flush {
 public:
  Flush(Decoder& decoder, Type type) {
    // A result is flushed only after it has been rounded, so a little less than 2^-14 survives.
    constexpr float kLeastHalf = 0x1p-14f - 0x1p-26f;
    if (decoder.take("ftz"))
      limit_ = type == Type::kF16 || type == Type::kF16x2 ? kLeastHalf : 0x1p-126f;
  }

  bool is_on() const { return limit_ != 0; }

  template <class T>
  T operator()(T value) const {
    return std::abs(value) < limit_ ? std::copysign(T{0}, value) : value;
  }

 private:
  float limit_ = 0;
};

// This tells whether .ftz flushes a result that rounding has lifted to the smallest normal float. A
// GPU rounds it to a float's full 24 bits first, as if exponents had no limit, and then decides.
inline bool is_subnormal_at_full_precision(double exact) {
  return std::abs(static_cast<float>(exact * 0x1p24)) < 0x1p-102f;
}

// This is .sat. It makes +0 of a NaN, and of -0.
template <class T>
T clamp_to_unit_range(T value) {
  return value > 0 ? (value < 1 ? value : 1) : 0;
}

// This is .relu. It keeps a NaN.
template <class T>
T clamp_to_positive(T value) {
  return value <= 0 ? 0 : value;
}

// On a GPU, min and max ignore a NaN if the other input is a number, and -0 is less than +0.
template <class T>
T smaller_number(T a, T b) {
  const T of_equals = from_bits<T>(to_bits(a) | to_bits(b));
  const T of_others = a < b || std::isnan(b) ? a : b;
  return a == b ? of_equals : of_others;
}

template <class T>
T larger_number(T a, T b) {
  const T of_equals = from_bits<T>(to_bits(a) & to_bits(b));
  const T of_others = a > b || std::isnan(b) ? a : b;
  return a == b ? of_equals : of_others;
}

// This is min or max, with .NaN and .xorsign.abs.
class Extreme {
 public:
  explicit Extreme(Decoder& decoder)
      : is_min_(decoder.is("min")),
        keeps_nan_(decoder.take("NaN")),
        compares_magnitudes_(decoder.take("xorsign") && decoder.take("abs")) {}

  bool is_plain() const { return !keeps_nan_ && !compares_magnitudes_; }

  float operator()(float a, float b) const {
    if (keeps_nan_ && std::isunordered(a, b)) return std::bit_cast<float>(kFloatNan);
    if (!compares_magnitudes_) return choose(a, b);
    return std::copysign(choose(std::abs(a), std::abs(b)),
                         std::signbit(a) == std::signbit(b) ? 1.0f : -1.0f);
  }

 private:
  float choose(float a, float b) const {
    return is_min_ ? smaller_number(a, b) : larger_number(a, b);
  }

  bool is_min_, keeps_nan_, compares_magnitudes_;
};

// This gives one half of each lane's pair, as floats. A register with a single value has it in half
// 0.
inline Lanes<float> widen_halves(const Warp& warp, const Operand& from, Type type, int half,
                                 Flush flush) {
  const auto pairs = warp.read<std::uint32_t>(from);
  const int shift = 16 * half;
  if (is_bfloat(type))
    return for_lanes([&](int lane) { return flush(bfloat_to_float(pairs[lane] >> shift)); });
  return for_lanes([&](int lane) { return flush(half_to_float(pairs[lane] >> shift)); });
}

bool decode_approximation(Decoder& decoder);

}  // namespace course::sim::ptx
