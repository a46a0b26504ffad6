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

inline double unit_of(double value, double smallest) {
  constexpr std::uint64_t kExponentBits = 0x7ff0000000000000;
  const auto unit = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & kExponentBits);
  return unit == 0 ? 0 : std::max(unit, smallest);
}

// Unlike IEEE 754's rounding towards zero, this lets a sum overflow to infinity.
inline double cut_to_float(double value) {
  const double last_place = unit_of(value, 0x1p-126) * 0x1p-23;
  if (last_place == 0) return 0;
  return static_cast<float>(static_cast<std::int32_t>(value / last_place) * last_place);
}

inline double round_to_half(double value) {
  const double rounded = half_to_float(round_to_format(kHalfFormat, value, Rounding::kNearestEven));
  return rounded == 0 ? 0 : rounded;  // The adder never gives -0.
}

// Adds one block of products to each of the sums, whose type is f32 or f16.
inline void add_products(std::span<double, kAdderColumns> sums, Type sum_type,
                         std::span<const AdderInput> block) {
  using Columns = std::array<double, kAdderColumns>;
  Columns largest_units, exact;
  for (int j = 0; j < kAdderColumns; ++j) {
    largest_units[j] = std::max(unit_of(sums[j], smallest_unit(sum_type)), 0x1p-133);
    exact[j] = sums[j];
  }
  for (const AdderInput& input : block) {
#pragma GCC unroll 1
    for (int j = 0; j < kAdderColumns; ++j) {
      largest_units[j] = std::max(largest_units[j], input.a_unit * input.b_units[j]);
      exact[j] += input.a * input.b[j];
    }
  }

  // From here on, each term is a whole number of last places. Converting it to an int cuts it.
  const auto cut = [](double term) -> double {
    return static_cast<std::int32_t>(std::abs(term) < 0x1p31 ? term : 0);
  };
  Columns scales, totals;
  for (int j = 0; j < kAdderColumns; ++j) {
    scales[j] = 0x1p25 / largest_units[j];
    totals[j] = cut(sums[j] * scales[j]);
  }
  for (const AdderInput& input : block) {
#pragma GCC unroll 1
    for (int j = 0; j < kAdderColumns; ++j) totals[j] += cut(input.a * input.b[j] * scales[j]);
  }

  for (int j = 0; j < kAdderColumns; ++j) {
    if (std::isfinite(exact[j])) {
      const double total = totals[j] / scales[j];
      sums[j] = sum_type == Type::kF16 ? round_to_half(total) : cut_to_float(total);
    } else {
      sums[j] = exact[j];  // Infinities and NaNs do follow IEEE 754.
    }
  }
}

}  // namespace course::sim::ptx
