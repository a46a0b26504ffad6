// This file works out how much rounding error each kind of arithmetic may make. A number such as
// 0x1p-24 is a hexadecimal float, and means 2⁻²⁴.

#include "common/harness/accuracy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace course {

// One rounding changes a float32 by at most this fraction of its value.
constexpr double kUnitRoundoff = 0x1p-24;

double tolerance(std::int64_t terms, double magnitude, Rounding rounding) {
  const auto count = static_cast<double>(terms);
  // In the worst case, the errors of all additions have the same sign and add up. Random errors
  // mostly cancel, so their sum grows only with the square root of their count.
  const double roundings = rounding == Rounding::kRandom ? 2 * std::sqrt(count) + 2 : count + 2;
  // The second term allows for products that are too small for a float32.
  return roundings * kUnitRoundoff * magnitude + count * std::numeric_limits<float>::denorm_min();
}

bool Accuracy::accepts(double result, const ExactSum& exact) const {
  // Every arithmetic gets the bound of FP32, and the less exact ones get an extra allowance. BF16
  // keeps 8 bits of the result. TF32 keeps 11 bits of each of two factors, which gives 2 · 2⁻¹¹.
  double allowed = tolerance(terms_, exact.magnitude, rounding_);
  if (arithmetic_ == Arithmetic::kSplit) allowed += 8 * kUnitRoundoff * exact.magnitude;
  if (arithmetic_ == Arithmetic::kTransformed)
    allowed += 0x1p-11 * std::sqrt(typical_ + exact.squares);
  if (arithmetic_ == Arithmetic::kBf16) allowed += 0x1p-8 * (std::abs(exact.value) + allowed);
  if (arithmetic_ == Arithmetic::kTf32) {
    const double likely = rounding_ == Rounding::kRandom ? 4 * std::sqrt(exact.squares) : INFINITY;
    allowed += 0x1p-10 * std::min(exact.magnitude, likely);
  }
  return std::abs(result - exact.value) <= allowed;  // A NaN fails this comparison.
}

void Accuracy::add(double result, const ExactSum& exact) {
  count_ += 1;
  squared_error_ += (result - exact.value) * (result - exact.value);
  squared_size_ += exact.value * exact.value;
  squared_terms_ += exact.squares;
}

// Rounding errors grow with the size of the partial sums. If all terms have one sign, that size is
// about the size of the result. If the terms cancel, it is about the root of the sum of their
// squares.
std::string Accuracy::complaint() const {
  // Errors of arbitrary inputs need not cancel, so only the test of each entry applies to them.
  if (rounding_ == Rounding::kWorstCase || squared_error_ == 0) return {};
  const auto terms = static_cast<double>(terms_);
  // A tensor core rounds towards zero, so the errors of a long sum add up.
  const double towards_zero = terms / 8 * kUnitRoundoff;
  // This is the extra relative error of each Arithmetic, in the order of that enum.
  const std::array beyond_fp32 = {0.0, 4 * kUnitRoundoff, 0x1p-15, 0x1p-11 + towards_zero,
                                  0x1p-9 + towards_zero};
  const double relative_bound = (std::sqrt(terms) + 3) * kUnitRoundoff +
                                beyond_fp32.at(static_cast<std::size_t>(arithmetic_));
  const double small_sample_margin =
      1 + 4 / std::sqrt(count_);  // The errors of a few entries do not average out.
  const double allowed =
      relative_bound * small_sample_margin * std::sqrt(squared_size_ + squared_terms_);
  if (std::sqrt(squared_error_) <= allowed) return {};
  return fmt::format("the result is off by {:.1e} of its size, where its arithmetic allows {:.1e}",
                     error(), allowed / std::sqrt(squared_size_));
}

Verdict Accuracy::verdict() const {
  Verdict verdict{complaint(), error()};
  if (!verdict.correct()) {
    verdict.details = {
        "each entry is nearly right, so look for numbers that are kept in too few bits"};
  }
  return verdict;
}

double Accuracy::error() const {
  return squared_error_ == 0 ? 0 : std::sqrt(squared_error_ / squared_size_);
}

std::vector<std::int64_t> largest_of(const std::vector<double>& values, std::size_t count) {
  std::vector<std::int64_t> places(values.size());
  std::iota(places.begin(), places.end(), 0);
  const auto end = places.begin() + static_cast<std::ptrdiff_t>(std::min(count, places.size()));
  std::partial_sort(places.begin(), end, places.end(), [&](std::int64_t a, std::int64_t b) {
    return values[a] != values[b] ? values[a] > values[b] : a < b;
  });
  return {places.begin(), end};
}

}  // namespace course
