#pragma once

// The floating-point adder of an H100's tensor core. It does not round as IEEE 754 does:
//
//   1. It multiplies a block of pairs exactly, and does not normalise the products.
//   2. It lines them up, with the accumulator, under the largest exponent among them. Whatever then
//      lies more than 25 bits after the point is cut off.
//   3. It adds them exactly, and cuts the sum to a float. A sum of halves is rounded to the
//   nearest.
//
// So long sums drift towards zero. Older GPUs have smaller blocks, and keep a bit or two fewer.

#include <array>
#include <span>

#include "common/simulator/ptx/instructions/narrow_floats.hpp"
#include "common/simulator/ptx/types.hpp"

namespace course::sim::ptx {

// The adder works on this many neighbouring entries of the result together, so that it vectorises.
inline constexpr int kAdderColumns = 8;

// One entry of A, and the entries of B that it meets. A number's unit is 2 to the power of its
// exponent, or 0 if the number is.
struct AdderInput {
  double a, a_unit;
  const double *b, *b_units;
};

// A subnormal number has the exponent of the smallest normal one. FP8 is first widened to a half.
constexpr double smallest_unit(Type type) {
  return type == Type::kBf16 || type == Type::kTf32 || type == Type::kF32 ? 0x1p-126 : 0x1p-14;
}

// Infinities and NaNs get a finite unit, so that they pass through the adder as IEEE 754 says.
inline double unit_of(double value, double smallest) {
  constexpr std::uint64_t kExponentBits = 0x7ff0000000000000;
  const auto unit = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & kExponentBits);
  return unit == 0 ? 0 : std::min(std::max(unit, smallest), 0x1p127);
}

// Unlike IEEE 754's rounding towards zero, this lets a sum overflow to infinity.
inline double cut_to_float(double value) {
  const double last_place = std::max(unit_of(value, 0), 0x1p-126) * 0x1p-23;
  const double cut = std::trunc(value / last_place) * last_place;
  return std::abs(cut) >= 0x1p128 ? std::copysign(HUGE_VAL, cut) : cut;
}

inline double round_to_half(double value) {
  return half_to_float(round_to_format(kHalfFormat, value, Rounding::kNearestEven));
}

// Adds one block of products to each of the sums, whose type is f32 or f16. The pragmas keep each
// inner loop whole, since g++ vectorises the wrong one once it has unrolled them.
inline void add_products(std::span<double, kAdderColumns> sums, Type sum_type,
                         std::span<const AdderInput> block) {
  constexpr double kLeastAlignment = 0x1p-133;
  std::array<double, kAdderColumns> largest_units, scales, totals;
  for (int j = 0; j < kAdderColumns; ++j)
    largest_units[j] = std::max(unit_of(sums[j], smallest_unit(sum_type)), kLeastAlignment);
  for (const AdderInput& input : block) {
#pragma GCC unroll 2
    for (int j = 0; j < kAdderColumns; ++j)
      largest_units[j] = std::max(largest_units[j], input.a_unit * input.b_units[j]);
  }

  // Each term is scaled so that the last bit which the adder keeps is worth 1.
  for (int j = 0; j < kAdderColumns; ++j) {
    scales[j] = 0x1p25 / largest_units[j];
    totals[j] = std::trunc(sums[j] * scales[j]);
  }
  for (const AdderInput& input : block) {
#pragma GCC unroll 2
    for (int j = 0; j < kAdderColumns; ++j)
      totals[j] += std::trunc(input.a * input.b[j] * scales[j]);
  }

  for (int j = 0; j < kAdderColumns; ++j) {
    const double total = totals[j] / scales[j];
    const double rounded = sum_type == Type::kF16 ? round_to_half(total) : cut_to_float(total);
    sums[j] = rounded == 0 ? 0 : rounded;  // The adder never gives -0.
  }
}

}  // namespace course::sim::ptx
