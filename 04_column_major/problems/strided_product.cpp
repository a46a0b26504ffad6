#include "04_column_major/problems/strided_product.hpp"

#include <algorithm>
#include <cmath>

#include "common/support/bytes.hpp"

namespace course {
namespace {

using Index = std::int64_t;

Bytes gathered(const Strided& from, Index rows, Index cols) {
  Bytes copy(rows * cols * sizeof(float));
  gather(from, rows, cols, copy.as<float>().data());
  return copy;
}

Strided without_gaps(const Strided& x, Index rows, Index cols) {
  return x.row_stride < x.col_stride ? Strided{x.data, 1, rows} : Strided{x.data, cols, 1};
}

Strided in_other_order(const Strided& x, Index rows, Index cols) {
  return x.row_stride < x.col_stride ? Strided{x.data, cols, 1} : Strided{x.data, 1, rows};
}

// Tries the usual mistakes on a wrong entry, and names the one that gives its value.
std::optional<std::string> explain(const StridedProduct& p, Index row, Index col) {
  const Index at = p.c.index(row, col);
  const float result = p.c.data[at];
  if (std::isnan(result)) {
    return p.takes_beta && p.beta == 0
               ? "with beta = 0, C must not be read: it may hold NaN, and 0 · NaN is NaN"
               : "something was read before it was written";
  }
  const double old = p.beta == 0 ? 0 : p.before[at];
  const auto gives = [&](const Strided& a, const Strided& b, Index r, Index c, double alpha,
                         double beta) {
    double sum = beta * old, magnitude = std::abs(sum);
    for (Index i = 0; i < p.k; ++i) {
      const double term = alpha * a.data[a.index(r, i)] * b.data[b.index(i, c)];
      sum += term;
      magnitude += std::abs(term);
    }
    return std::abs(result - sum) <= tolerance(p.k + 1, magnitude, Rounding::kRandom);
  };
  const auto reads = [&](const Strided& a, const Strided& b) {
    return gives(a, b, row, col, p.alpha, p.beta);
  };
  if (gives(p.a, p.b, row, col, 1, p.beta)) return "alpha is ignored";
  if (gives(p.a, p.b, row, col, p.alpha, 0)) return "beta is ignored";
  if (gives(p.a, p.b, row, col, p.alpha, 1)) return "the old C is not scaled by beta";

  const Strided tight_a = without_gaps(p.a, p.m, p.k), tight_b = without_gaps(p.b, p.k, p.n);
  if (reads(tight_a, p.b)) return "A's columns are lda apart, which may be more than their length";
  if (reads(p.a, tight_b)) return "B's columns are ldb apart, which may be more than their length";
  if (reads(tight_a, tight_b)) return "the leading dimensions of A and B are ignored";

  const Strided other_a = in_other_order(p.a, p.m, p.k), other_b = in_other_order(p.b, p.k, p.n);
  if (reads(other_a, p.b)) return "A is read in the wrong order, so as another matrix";
  if (reads(p.a, other_b)) return "B is read in the wrong order, so as another matrix";
  if (reads(other_a, other_b)) return "A and B are read in the wrong order";
  if (at < p.m * p.n && gives(p.a, p.b, at / p.n, at % p.n, p.alpha, p.beta)) {
    return "C is written in row-major order: its index should be col * m + row";
  }
  if (at < p.m * p.n && gives(other_a, other_b, at / p.n, at % p.n, p.alpha, p.beta)) {
    return "all three matrices are taken for row-major, but they are column-major";
  }
  return std::nullopt;
}

}  // namespace

Verdict check_strided_product(const StridedProduct& product, Rounding rounding) {
  StridedProduct p = product;
  if (p.alpha == 0) p.k = 0;
  const Bytes a = gathered(p.a, p.m, p.k), b = gathered(p.b, p.k, p.n), c = gathered(p.c, p.m, p.n);
  const Bytes before =
      gathered({p.before, p.c.row_stride, p.c.col_stride}, p.beta == 0 ? 0 : p.m, p.n);
  return check_product({a.as<float>().data(), b.as<float>().data(), c.as<float>().data(), p.m, p.n,
                        p.k, p.alpha, p.beta, before.as<float>().data(), p.arithmetic},
                       rounding, [&](Index row, Index col) { return explain(p, row, col); });
}

}  // namespace course
