#pragma once

// This file defines how far a sum of products may be from its exact value, which is computed in
// float64. The checks of GEMM and of convolution both use these rules.

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "common/harness/verdict.hpp"

namespace course {

// A check compares every entry of a result that takes at most this many multiply-adds. It compares
// only a sample of a larger result.
inline constexpr double kWorkToCheckInFull = 1 << 26;

// The rounding errors of random inputs mostly cancel. With the user's own inputs, they may add up.
enum class Rounding { kRandom, kWorstCase };

// Each step declares which arithmetic it uses. The check then allows that arithmetic's errors.
enum class Arithmetic {
  kFp32,
  // Each factor is split into a high and a low part, and three products of parts are added.
  kSplit,
  // Winograd's method or the FFT runs in FP32, but spreads errors to neighbouring outputs.
  kTransformed,
  kTf32,  // The inputs are rounded to 11 bits.
  kBf16,  // The inputs are exact, and the result is rounded to 8 bits.
};

// A coarse arithmetic keeps far fewer bits than FP32.
inline bool is_coarse(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kTf32 || arithmetic == Arithmetic::kBf16;
}

// This function returns the largest allowed error of a float32 sum of `terms` products. `magnitude`
// is the sum of the products' absolute values.
double tolerance(std::int64_t terms, double magnitude, Rounding rounding);

// An ExactSum adds terms in float64. It also adds their absolute values (`magnitude`) and their
// squares, because the allowed error depends on those.
struct ExactSum {
  double value = 0;
  double magnitude = 0;
  double squares = 0;

  void add(double term) {
    value += term;
    magnitude += std::abs(term);
    squares += term * term;
  }
  bool accepts(float result, std::int64_t terms, Rounding rounding) const {
    // A NaN fails this comparison.
    return std::abs(result - value) <= tolerance(terms, magnitude, rounding);
  }
};

// A result must pass two tests.
//
// 1. Each entry must be within the error bound of its arithmetic. This test finds one wrong entry
// among millions.
//
// 2. The error of all entries together must be normal for that arithmetic. This test finds a step
// that uses too few bits, even where a long sum makes each entry's bound wide.
class Accuracy {
 public:
  // Only kTransformed needs `typical_squares`, which is the mean of ExactSum::squares over the
  // result.
  Accuracy(std::int64_t terms, Arithmetic arithmetic, Rounding rounding, double typical_squares = 0)
      : terms_(terms), arithmetic_(arithmetic), rounding_(rounding), typical_(typical_squares) {}

  bool accepts(double result, const ExactSum& exact) const;  // This is test 1.
  // add() collects the entries for test 2. complaint() says why they fail that test, and is empty
  // if they pass.
  void add(double result, const ExactSum& exact);
  std::string complaint() const;
  double error() const;     // The error is ‖results − exact‖ / ‖exact‖.
  Verdict verdict() const;  // The verdict holds complaint() and error().

 private:
  std::int64_t terms_;
  Arithmetic arithmetic_;
  Rounding rounding_;
  double typical_;
  double count_ = 0, squared_error_ = 0, squared_size_ = 0, squared_terms_ = 0;
};

// This function returns the indices of the `count` largest values, the largest first.
std::vector<std::int64_t> largest_of(const std::vector<double>& values, std::size_t count);

}  // namespace course
