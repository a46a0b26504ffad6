#include "common/simulator/ptx/instructions/narrow_floats.hpp"

#include <limits>

namespace course::sim::ptx {
namespace {

// This tells whether a mode never makes the magnitude of a number of that sign larger.
bool truncates(Rounding rounding, bool is_negative) {
  return rounding == Rounding::kTowardsZero ||
         rounding == (is_negative ? Rounding::kUp : Rounding::kDown);
}

std::uint64_t drop_low_bits(std::uint64_t magnitude, int count, bool is_negative,
                            Rounding rounding) {
  if (count <= 0) return magnitude << -count;
  const std::uint64_t kept = count < 64 ? magnitude >> count : 0;
  // This is what is dropped, as a fraction of the last place that is kept.
  const std::uint64_t dropped = count <= 64 ? magnitude << (64 - count) : 1;
  constexpr std::uint64_t kOneHalf = std::uint64_t{1} << 63;

  if (dropped == 0 || truncates(rounding, is_negative)) return kept;
  if (rounding == Rounding::kNearestAway) return kept + (dropped >= kOneHalf);
  if (rounding == Rounding::kNearestEven) return kept + (dropped > kOneHalf - kept % 2);
  return kept + 1;
}

}  // namespace

double value_of_float(const FloatFormat& format, std::uint64_t bits) {
  if (format == kDoubleFormat) return std::bit_cast<double>(bits);
  const std::uint64_t magnitude = bits & (format.sign_bit() - 1);
  const double sign = bits & format.sign_bit() ? -1 : 1;
  if (format.has_infinity && magnitude == format.largest() + 1)
    return sign * std::numeric_limits<double>::infinity();
  if (magnitude > format.largest()) return std::numeric_limits<double>::quiet_NaN();

  const int exponent = static_cast<int>(magnitude >> format.fraction_bits);
  const std::uint64_t fraction = magnitude & (format.smallest_normal() - 1);
  const std::uint64_t significand = exponent == 0 ? fraction : format.smallest_normal() + fraction;
  const std::int64_t last_place = std::max(exponent, 1) - format.bias() - format.fraction_bits;
  const auto unit = std::bit_cast<double>((last_place + kDoubleFormat.bias()) << 52);
  return sign * static_cast<double>(significand) * unit;
}

std::uint64_t round_to_format(const FloatFormat& format, double value, Rounding rounding) {
  if (std::isnan(value)) return format.nan();
  if (std::isinf(value)) return (value < 0 ? format.sign_bit() : 0) | (format.largest() + 1);
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  const int exponent = std::max(static_cast<int>(bits >> 52), 1);
  const std::uint64_t significand = bits - (exponent - 1) * kDoubleFormat.smallest_normal();
  return round_to_format(format, std::signbit(value), significand,
                         exponent - kDoubleFormat.bias() - 52, rounding);
}

std::uint64_t round_to_format(const FloatFormat& format, bool is_negative, std::uint64_t magnitude,
                              int exponent, Rounding rounding) {
  const std::uint64_t sign = is_negative ? format.sign_bit() : 0;
  if (magnitude == 0) return sign;

  const int top_bit = exponent + 63 - std::countl_zero(magnitude);
  const int biased = std::max(top_bit + format.bias(), 1);
  const int last_place = biased - format.bias() - format.fraction_bits;
  // A normal number's leading 1 adds one to the exponent, and so does a carry from the rounding.
  const std::uint64_t bits = (biased - 1) * format.smallest_normal() +
                             drop_low_bits(magnitude, last_place - exponent, is_negative, rounding);
  return sign | std::min(bits, format.largest() + !truncates(rounding, is_negative));
}

}  // namespace course::sim::ptx
