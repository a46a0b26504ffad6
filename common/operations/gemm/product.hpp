#pragma once

// A Product points to the matrices of one multiplication, and computes the exact value of any
// entry. The checks of GEMM share it.

#include <cstdint>

#include "common/harness/accuracy.hpp"

namespace course {

// C (m×n) should be A (m×k) · B (k×n). All three are row-major.
struct Product {
  const float* a;
  const float* b;
  const float* c;
  std::int64_t m, n, k;
  // BLAS's form is C = alpha · A·B + beta · before, where `before` is the old C. With beta = 0,
  // `before` may be null.
  float alpha = 1, beta = 0;
  const float* before = nullptr;
  Arithmetic arithmetic = Arithmetic::kFp32;
  Coverage coverage = Coverage::kSample;

  float result(std::int64_t row, std::int64_t col) const { return c[row * n + col]; }

  // This is what the old C adds to an entry.
  double carried(std::int64_t row, std::int64_t col) const {
    return beta == 0 ? 0 : double{beta} * before[row * n + col];
  }

  double term(std::int64_t row, std::int64_t col, std::int64_t i) const {
    return double{alpha} * a[row * k + i] * b[i * n + col];
  }

  ExactSum exact(std::int64_t row, std::int64_t col) const {
    ExactSum sum;
    for (std::int64_t i = 0; i < k; ++i) sum.add(term(row, col, i));
    sum.add(carried(row, col));
    return sum;
  }

  Accuracy accuracy(Rounding rounding) const { return {k + (beta != 0), arithmetic, rounding}; }
};

}  // namespace course
