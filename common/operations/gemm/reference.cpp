// This file checks a matrix product against float64. It chooses rows to compare, and compares each
// entry of those rows. If one is wrong, it looks for the cause.

#include "common/operations/gemm/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <vector>

#include "common/harness/mistakes.hpp"
#include "common/harness/random.hpp"
#include "common/operations/gemm/causes.hpp"
#include "common/operations/gemm/every_entry.hpp"

namespace course {
namespace {

using Index = std::int64_t;

// Of a large product, the check compares the first row, the last row, this many random rows, and
// this many rows that Freivalds' test suspects.
constexpr Index kSampledRows = 4, kSuspectRows = 8;

std::vector<ExactSum> exact_row(const Product& p, Index row) {
  std::vector<ExactSum> sums(p.n);
  for (Index i = 0; i < p.k; ++i) {
    const double a = double{p.alpha} * p.a[row * p.k + i];
    for (Index col = 0; col < p.n; ++col) sums[col].add(a * p.b[i * p.n + col]);
  }
  if (p.beta == 0) return sums;
  for (Index col = 0; col < p.n; ++col) sums[col].add(p.carried(row, col));
  return sums;
}

// Freivalds' test multiplies by a random vector x: C·x must equal A·(B·x). This function returns
// the rows in which the two differ most. With a coarse arithmetic, the rounding errors of a whole
// row would hide one wrong entry. So the columns are then tested in up to 32 separate groups.
std::vector<Index> suspect_rows(const Product& p) {
  const Index width = is_coarse(p.arithmetic) ? (p.n + 31) / 32 : p.n;
  const Index groups = (p.n + width - 1) / width;
  std::vector<double> x(p.n), bx(groups * p.k), residual(p.m);
  // Each element of x has a random sign and a size between 1 and 2, so no column is ignored.
  for (Index col = 0; col < p.n; ++col) {
    x[col] = (1 + static_cast<double>(random_bits(1, col)) * 0x1p-64) *
             (random_bits(2, col) % 2 ? 1 : -1);
  }
  const auto times_x = [&](const float* matrix, Index row, Index group) {
    const Index first = group * width, last = std::min(p.n, first + width);
    return std::transform_reduce(x.begin() + first, x.begin() + last, matrix + row * p.n + first,
                                 0.0);
  };
#pragma omp parallel for
  for (Index i = 0; i < p.k; ++i) {
    for (Index group = 0; group < groups; ++group) bx[group * p.k + i] = times_x(p.b, i, group);
  }
#pragma omp parallel for
  for (Index row = 0; row < p.m; ++row) {
    const float* a = p.a + row * p.k;
    const double size = std::max(std::sqrt(std::inner_product(a, a + p.k, a, 0.0)),
                                 std::numeric_limits<double>::min());
    for (Index group = 0; group < groups; ++group) {
      const double difference =
          times_x(p.c, row, group) - (p.beta == 0 ? 0 : p.beta * times_x(p.before, row, group)) -
          p.alpha * std::transform_reduce(a, a + p.k, bx.begin() + group * p.k, 0.0);
      residual[row] =
          std::isnan(difference) ? INFINITY : std::max(residual[row], std::abs(difference) / size);
    }
  }
  return largest_of(residual, kSuspectRows);
}

std::set<Index> rows_to_compare(const Product& p) {
  std::set<Index> rows;
  if (static_cast<double>(p.m) * p.n * p.k <= kWorkToCheckInFull) {
    for (Index row = 0; row < p.m; ++row) rows.insert(rows.end(), row);
  } else {
    rows = {0, p.m - 1};
    for (Index i = 0; i < kSampledRows; ++i)
      rows.insert(static_cast<Index>(random_bits(3, i) % p.m));
    for (const Index row : suspect_rows(p)) rows.insert(row);
  }
  return rows;
}

std::optional<std::string> cause_of(const Product& p, const Mistakes& mistakes,
                                    const Explain& explain) {
  // If the writing stops in the middle of a float, the step must have counted bytes.
  const auto* quarter = reinterpret_cast<const std::byte*>(p.c) + p.m * p.n;
  if (p.m * p.n % 4 != 0 && !is_unwritten(quarter - 1, 1) && is_unwritten(quarter, 3 * p.m * p.n))
    return "only the first quarter of C's bytes was written: cudaMemcpy counts bytes, not floats";
  const Evidence evidence{p, mistakes.sample()};
  std::optional<std::string> cause = mistakes.pattern();
  if (!cause) cause = explain_lost_bits(evidence);
  if (!cause && mistakes.first()) cause = explain ? explain(evidence) : explain_row_major(evidence);
  return cause;
}

WrongOutput show_product(const Product& p, const Accuracy& accuracy, Mistakes::Place wrong) {
  const ProductShapes shapes(p.m, p.n, p.k);
  WrongOutput shown = compare_round(shapes.c, p.c, wrong.row * p.n + wrong.col, [&](Index index) {
    const ExactSum exact = p.exact(index / p.n, index % p.n);
    return ExpectedEntry{{exact.value}, accuracy.accepts(p.c[index], exact)};
  });
  const Coordinates focus = {{"row", wrong.row}, {"col", wrong.col}};
  shown.inputs = {excerpt_of(shapes.a, p.a, focus), excerpt_of(shapes.b, p.b, focus)};
  if (p.beta != 0)
    shown.inputs.push_back(excerpt_of({"the old C", shapes.c.axes}, p.before, focus));
  return shown;
}

Verdict compare_rows(const Product& p, const std::vector<Index>& rows, Rounding rounding,
                     const Explain& explain) {
  std::vector<std::vector<ExactSum>> exact(rows.size());
#pragma omp parallel for if (rows.size() * p.n * p.k > kWorthThreads)
  for (std::size_t i = 0; i < rows.size(); ++i) exact[i] = exact_row(p, rows[i]);

  Mistakes mistakes(p.m, p.n);
  Accuracy accuracy = p.accuracy(rounding);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (Index col = 0; col < p.n; ++col) {
      const float& result = p.c[rows[i] * p.n + col];
      accuracy.add(result, exact[i][col]);
      if (accuracy.accepts(result, exact[i][col])) {
        mistakes.add_right({rows[i], col});
      } else {
        mistakes.add_wrong({rows[i], col}, is_unwritten(&result, sizeof(float)));
      }
    }
  }

  Verdict verdict = accuracy.verdict();
  if (const std::optional<Mistakes::Place> first = mistakes.first()) {
    verdict = {fmt::format("C[{}][{}] is {:.7g}, but should be {:.7g} ({})", first->row, first->col,
                           p.result(first->row, first->col), p.exact(first->row, first->col).value,
                           mistakes.count()),
               accuracy.error()};
    verdict.wrong_output = show_product(p, accuracy, *first);
  }
  if (verdict.correct()) return verdict;
  if (const std::optional<std::string> cause = cause_of(p, mistakes, explain)) {
    verdict.likely_causes = {*cause};
  } else if (mistakes.first() && Evidence{p, mistakes.sample()}.is_all_nan()) {
    verdict.details = {"unset memory is NaN here, so look for something that is read too early"};
  }
  return verdict;
}

}  // namespace

Verdict check_product(const Product& p, Rounding rounding, const Explain& explain) {
  std::set<Index> rows = rows_to_compare(p);
  Verdict verdict = compare_rows(p, {rows.begin(), rows.end()}, rounding, explain);
  if (!verdict.correct() || p.coverage == Coverage::kSample || std::ssize(rows) == p.m)
    return verdict;

  const std::vector<Index> wrong = rows_with_wrong_entries(p, rounding);
  if (wrong.empty()) return verdict;
  rows.insert(wrong.begin(), wrong.begin() + std::min(std::ssize(wrong), kSuspectRows));
  return compare_rows(p, {rows.begin(), rows.end()}, rounding, explain);
}

}  // namespace course
