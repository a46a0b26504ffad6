#include "04_column_major/problems/strided_product.hpp"

#include "04_column_major/problems/fragment_mistakes.hpp"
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

// The same matrix, if its rows or columns were `distance` apart.
Strided with_distance(const Strided& x, Index distance) {
  return x.row_stride < x.col_stride ? Strided{x.data, 1, distance} : Strided{x.data, distance, 1};
}

// A way of making the product that differs from the proper one in something.
struct Variation {
  Strided a, b;
  double alpha, beta;
  bool stores_by_rows = false;
};

bool is_made_as(const StridedProduct& p, const Evidence& evidence, const Variation& way) {
  return evidence.is_given_by([&](Index row, Index col) -> std::optional<ExactSum> {
    const Index at = p.c.index(row, col);
    if (way.stores_by_rows && at >= p.m * p.n) return std::nullopt;
    const Index y = way.stores_by_rows ? at / p.n : row, x = way.stores_by_rows ? at % p.n : col;
    ExactSum sum;
    if (p.beta != 0) sum.add(way.beta * p.before[at]);
    for (Index i = 0; i < p.k; ++i) {
      const Index in_a = way.a.index(y, i), in_b = way.b.index(i, x);
      if (in_a > p.a.index(p.m - 1, p.k - 1) || in_b > p.b.index(p.k - 1, p.n - 1))
        return std::nullopt;
      sum.add(way.alpha * p.a.data[in_a] * p.b.data[in_b]);
    }
    return sum;
  });
}

std::optional<std::string> explain_scalars(const StridedProduct& p, const Evidence& evidence) {
  if (evidence.is_all_nan()) {
    return p.beta == 0 ? "with beta = 0, C must not be read: it may hold NaN, and 0 · NaN is NaN"
                       : "something was read before it was written";
  }
  if (is_made_as(p, evidence, {p.a, p.b, 1, p.beta})) return "alpha is ignored";
  if (is_made_as(p, evidence, {p.a, p.b, p.alpha, 0})) return "beta is ignored";
  if (is_made_as(p, evidence, {p.a, p.b, p.alpha, 1})) return "the old C is not scaled by beta";
  return std::nullopt;
}

std::optional<std::string> explain_strides(const StridedProduct& p, const Evidence& evidence) {
  const auto reads = [&](const Strided& a, const Strided& b) {
    return is_made_as(p, evidence, {a, b, p.alpha, p.beta});
  };
  const Strided tight_a = without_gaps(p.a, p.m, p.k), tight_b = without_gaps(p.b, p.k, p.n);
  if (reads(tight_a, p.b)) return "A's columns are lda apart, which may be more than their length";
  if (reads(p.a, tight_b)) return "B's columns are ldb apart, which may be more than their length";
  if (reads(tight_a, tight_b)) return "the leading dimensions of A and B are ignored";

  const Strided other_a = in_other_order(p.a, p.m, p.k), other_b = in_other_order(p.b, p.k, p.n);
  if (reads(other_a, p.b)) return "A is read in the wrong order, so as another matrix";
  if (reads(p.a, other_b)) return "B is read in the wrong order, so as another matrix";
  if (reads(other_a, other_b)) return "A and B are read in the wrong order";
  if (is_made_as(p, evidence, {p.a, p.b, p.alpha, p.beta, true}))
    return "C is written in row-major order: its index should be col * m + row";
  if (is_made_as(p, evidence, {other_a, other_b, p.alpha, p.beta, true}))
    return "all three matrices are taken for row-major, but they are column-major";

  for (const Index side : {p.m, p.n, p.k}) {
    if (reads(with_distance(p.a, side), p.b))
      return "A's leading dimension is wrong: its index multiplies by another of m, n and k";
    if (reads(p.a, with_distance(p.b, side)))
      return "B's leading dimension is wrong: its index multiplies by another of m, n and k";
  }
  return std::nullopt;
}

// The fragments come first: in a matrix of one tile, their mistakes look like the whole matrix's.
std::optional<std::string> explain_strided(const StridedProduct& p, const Evidence& evidence) {
  const bool is_on_tensor_cores = p.arithmetic == Arithmetic::kBf16;
  std::optional<std::string> cause =
      is_on_tensor_cores ? explain_tile_reading(evidence) : explain_scalars(p, evidence);
  if (!cause) cause = explain_strides(p, evidence);
  if (!cause) cause = explain_terms(evidence);
  if (!cause && is_on_tensor_cores) cause = explain_fragment_indices(evidence);
  return cause;
}

}  // namespace

Verdict check_strided_product(const StridedProduct& product, Rounding rounding) {
  StridedProduct p = product;
  if (p.alpha == 0) p.k = 0;
  const Bytes a = gathered(p.a, p.m, p.k), b = gathered(p.b, p.k, p.n), c = gathered(p.c, p.m, p.n);
  const Bytes before =
      gathered({p.before, p.c.row_stride, p.c.col_stride}, p.beta == 0 ? 0 : p.m, p.n);
  Verdict verdict = check_product(
      {a.as<float>().data(), b.as<float>().data(), c.as<float>().data(), p.m, p.n, p.k, p.alpha,
       p.beta, before.as<float>().data(), p.arithmetic, p.coverage},
      rounding, [&](const Evidence& evidence) { return explain_strided(p, evidence); });
  if (std::optional<WrongOutput>& wrong = verdict.wrong_output) {  // It points into the copy of C.
    const Index index = static_cast<const float*>(wrong->address) - c.as<float>().data();
    wrong->address = p.c.data + p.c.index(index / p.n, index % p.n);
  }
  return verdict;
}

}  // namespace course
