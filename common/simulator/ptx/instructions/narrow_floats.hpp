#pragma once

// This file has floating-point formats that C++ lacks, and rounding in each of PTX's directions.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace course::sim::ptx {

// These are .rn, .rz, .rm, .rp and .rna.
enum class Rounding : std::uint8_t { kNearestEven, kTowardsZero, kDown, kUp, kNearestAway };

// This is the layout of a format: a sign, a biased exponent and a fraction, as in IEEE 754.
struct FloatFormat {
  int exponent_bits, fraction_bits;
  bool has_infinity = true;  // E4M3 has none, and uses its top exponent for numbers too.

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr std::uint64_t sign_bit() const {
    return std::uint64_t{1} << (exponent_bits + fraction_bits);
  }
  // This is the one that a GPU makes.
  constexpr std::uint64_t nan() const { return sign_bit() - 1; }
  constexpr std::uint64_t smallest_normal() const { return std::uint64_t{1} << fraction_bits; }
  constexpr std::uint64_t largest() const {
    return has_infinity ? nan() - smallest_normal() : nan() - 1;
  }
  bool operator==(const FloatFormat&) const = default;
};

inline constexpr FloatFormat kHalfFormat{5, 10}, kBfloatFormat{8, 7};
inline constexpr FloatFormat kSingleFormat{8, 23}, kDoubleFormat{11, 52};
inline constexpr FloatFormat kE4m3Format{4, 3, false}, kE5m2Format{5, 2};
inline constexpr FloatFormat kTf32Format{8, 10};  // A register keeps it like a float, 13 bits up.

// These three serve any format. A double holds each value of the others exactly.
double value_of_float(const FloatFormat& format, std::uint64_t bits);
std::uint64_t round_to_format(const FloatFormat& format, double value, Rounding rounding);
// The value is magnitude * 2^exponent. A 64-bit integer needs this, since no double holds it.
std::uint64_t round_to_format(const FloatFormat& format, bool is_negative, std::uint64_t magnitude,
                              int exponent, Rounding rounding);

// The rest are the common cases, which round to the nearest. The compiler can vectorise them.

inline constexpr std::uint32_t kFloatNan = 0x7fffffff;
inline constexpr std::uint16_t kHalfNan = 0x7fff;  // It is bf16's too.

// A GPU's single-precision arithmetic gives one NaN only, whatever NaN went in.
inline float with_canonical_nan(float value) {
  return std::isnan(value) ? std::bit_cast<float>(kFloatNan) : value;
}

// This is .ftz. The zero keeps the sign.
inline float flush_subnormal(float value) {
  return std::abs(value) < 0x1p-126f ? std::copysign(0.0f, value) : value;
}

inline float half_to_float(std::uint16_t half) {
  const std::uint32_t sign = (half & 0x8000u) << 16, magnitude = half & 0x7fffu;
  const std::uint32_t normal = (magnitude << 13) + ((127 - 15) << 23);
  const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<int>(magnitude) * 0x1p-24f);
  const std::uint32_t finite = magnitude < 0x400 ? subnormal : normal;
  return std::bit_cast<float>(sign | finite | (magnitude >= 0x7c00 ? 0x7f800000 : 0));
}

inline std::uint16_t float_to_half(float value) {
  const std::uint32_t sign = (std::bit_cast<std::uint32_t>(value) >> 16) & 0x8000;
  const auto bits = std::bit_cast<std::uint32_t>(std::abs(value));
  const std::uint32_t normal = (bits - ((127 - 15) << 23) + 0xfff + ((bits >> 13) & 1)) >> 13;
  // The last place of 0.5f is worth as much as a subnormal half's, so this sum does the rounding.
  const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(std::abs(value) + 0.5f) & 0x7ff;
  const std::uint32_t magnitude = std::abs(value) < 0x1p-14f ? subnormal : normal;
  return std::isnan(value) ? kHalfNan : sign | std::min(magnitude, 0x7c00u);
}

inline float bfloat_to_float(std::uint16_t bfloat) {
  return std::bit_cast<float>(std::uint32_t{bfloat} << 16);
}

inline std::uint16_t float_to_bfloat(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return std::isnan(value) ? kHalfNan : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

// A tensor core ignores the 13 low bits of a float.
inline float tf32_to_float(std::uint32_t bits) { return std::bit_cast<float>(bits & 0xffffe000); }

}  // namespace course::sim::ptx
