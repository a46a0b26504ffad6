#include "08_backprop/problems/attention_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/harness/mistakes.hpp"

namespace course {
namespace {

// One row of O in float64. Each entry is a sum of weights times values.
struct ExactRow {
  ExactRow(const AttentionArrays& arrays, std::int64_t row);

  std::vector<double> values, magnitudes, squares;  // The sums of the terms, |terms| and terms².
  double score_magnitude = 0;  // The largest Σ|q·k| / √d. A score's rounding errors grow with it.
  int keys;
};

ExactRow::ExactRow(const AttentionArrays& arrays, std::int64_t row)
    : values(arrays.sizes.d), magnitudes(values), squares(values) {
  const int n = arrays.sizes.n, d = arrays.sizes.d;
  const std::int64_t first_key = row / n * n;
  keys = arrays.sizes.causal ? static_cast<int>(row % n) + 1 : n;

  std::vector<double> weights(keys);
  for (int key = 0; key < keys; ++key) {
    const float *q = arrays.query(row), *k = arrays.key(first_key + key);
    double dot = 0, magnitude = 0;
#pragma omp simd reduction(+ : dot, magnitude)
    for (int i = 0; i < d; ++i) {
      const double product = double{q[i]} * k[i];
      dot += product;
      magnitude += std::abs(product);
    }
    weights[key] = dot / std::sqrt(d);
    score_magnitude = std::max(score_magnitude, magnitude / std::sqrt(d));
  }

  const double largest = std::ranges::max(weights);
  for (double& weight : weights) weight = std::exp(weight - largest);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (int key = 0; key < keys; ++key) {
    const float* v = arrays.value(first_key + key);
    const double share = weights[key] / total;
#pragma omp simd
    for (int i = 0; i < d; ++i) {
      const double term = share * v[i];
      values[i] += term;
      magnitudes[i] += std::abs(term);
      squares[i] += term * term;
    }
  }
}

// How far each term of a row may be off, as a share of itself. An error in a score becomes the same
// share of its weight. Then come the sum over the keys, and the exponential.
double allowed_share(const ExactRow& exact, Arithmetic arithmetic, Rounding rounding) {
  const auto roundings = [&](double terms) {
    return rounding == Rounding::kRandom ? 4 * std::sqrt(terms) + 0.01 * terms : 2 * terms;
  };
  const auto d = static_cast<double>(exact.values.size());
  const double in_fp32 =
      0x1p-24 * (roundings(d) * exact.score_magnitude + roundings(exact.keys) + 64);
  return in_fp32 + (arithmetic == Arithmetic::kBf16 ? 0x1p-8 : 0);
}

bool is_within_share(float result, const ExactRow& exact, std::int64_t col, double share) {
  constexpr double kUnderflow = 1e-30;  // A weight that is too small for a float may become 0.
  const double value = exact.values[col];
  return std::abs(result - value) <= share * (exact.magnitudes[col] + std::abs(value)) + kUnderflow;
}

struct RowErrors {
  int wrong_column = -1;  // The first that is beyond its bound, if any is.
  double exact_there = 0;
  double squared_error = 0, squared_size = 0, squared_allowance = 0;
};

RowErrors errors_of(const AttentionArrays& arrays, std::int64_t row, Arithmetic arithmetic,
                    Rounding rounding) {
  const ExactRow exact(arrays, row);
  const double share = allowed_share(exact, arithmetic, rounding);
  RowErrors errors;
  for (int i = arrays.sizes.d - 1; i >= 0; --i) {
    const double value = exact.values[i], error = std::abs(arrays.result(row)[i] - value);
    errors.squared_error += error * error;
    errors.squared_size += value * value;
    errors.squared_allowance += share * share * (exact.squares[i] + value * value);
    if (is_within_share(arrays.result(row)[i], exact, i, share)) continue;
    errors.wrong_column = i;
    errors.exact_there = value;
  }
  return errors;
}

// All of a small result. Of a large one, a sample, both ends, and the first that is not finite.
std::vector<std::int64_t> rows_to_check(const AttentionArrays& arrays, Coverage coverage) {
  constexpr double kFewest = 256;
  const Attention::Sizes& z = arrays.sizes;
  const std::int64_t all = std::int64_t{z.heads} * z.n;
  const auto affordable =
      static_cast<std::int64_t>(std::max(kFewest, kWorkToCheckInFull / (2.0 * z.n * z.d)));
  std::vector<std::int64_t> rows(coverage == Coverage::kEveryEntry ? all
                                                                   : std::min(all, affordable));
  std::iota(rows.begin(), rows.end(), 0);
  if (std::ssize(rows) == all) return rows;

  for (std::int64_t& row : rows) row = static_cast<std::int64_t>(random_bits(all, row) % all);
  const float *first = arrays.result(0), *end = arrays.result(all);
  const float* odd = std::find_if(first, end, [](float value) { return !std::isfinite(value); });
  rows.insert(rows.end(), {0, all - 1, std::min(all - 1, (odd - first) / z.d)});
  std::ranges::sort(rows);
  return rows;
}

WrongOutput show_attention(const Operands& x, const AttentionArrays& arrays, std::int64_t wrong,
                           Rounding rounding) {
  const Attention::Sizes& z = arrays.sizes;
  const ArrayShape::Axis heads{"head", z.heads}, queries{"token", z.n}, keys{"key", z.n},
      d{"d", z.d};
  const ArrayShape out{"out", {heads, queries, d}};
  WrongOutput shown = compare_round(out, arrays.result(0), wrong, [&](std::int64_t index) {
    const ExactRow exact(arrays, index / z.d);
    const double share = allowed_share(exact, x.arithmetic, rounding);
    return ExpectedEntry{{exact.values[index % z.d]},
                         is_within_share(arrays.result(0)[index], exact, index % z.d, share)};
  });
  const Coordinates focus = out.coordinates_of(wrong);
  shown.inputs = {excerpt_of({"q", out.axes}, arrays.query(0), focus),
                  excerpt_of({"k", {heads, keys, d}}, arrays.key(0), focus),
                  excerpt_of({"v", {heads, keys, d}}, arrays.value(0), focus)};
  shown.bytes = x.arithmetic == Arithmetic::kBf16 ? 2 : 4;
  shown.address = x.result<std::byte>() + wrong * shown.bytes;
  return shown;
}

Verdict wrong_entry(const Operands& x, const AttentionArrays& arrays, std::int64_t row,
                    const RowErrors& errors, Rounding rounding) {
  const Attention::Sizes& z = arrays.sizes;
  Verdict verdict = {
      fmt::format("in head {}, out[{}][{}] is {:.7g}, but should be {:.7g}", row / z.n, row % z.n,
                  errors.wrong_column, arrays.result(row)[errors.wrong_column], errors.exact_there),
      1};
  verdict.wrong_output = show_attention(x, arrays, row * z.d + errors.wrong_column, rounding);
  if (is_unwritten(verdict.wrong_output->address, verdict.wrong_output->bytes)) {
    verdict.likely_causes = {"it was not written"};
  } else {
    verdict.likely_causes = mistakes_in_attention(arrays, row);
  }
  return verdict;
}

}  // namespace

AttentionArrays::AttentionArrays(const Operands& x)
    : sizes(x.shape),
      arrays_{x.input<float>(0), x.input<float>(1), x.input<float>(2), x.result<float>()} {
  if (x.arithmetic != Arithmetic::kBf16) return;
#pragma omp parallel for if (sizes.count() > kWorthThreads)
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    const auto* narrow =
        i < 3 ? x.input<Attention::Bf16>(Attention::kFirstInBf16 + i) : x.result<Attention::Bf16>();
    widened_[i].assign(narrow, narrow + sizes.count());
    arrays_[i] = widened_[i].data();
  }
}

Verdict check_attention(const Operands& x, Rounding rounding) {
  const AttentionArrays arrays(x);
  const std::uint64_t count = arrays.sizes.count();
  const std::vector<std::int64_t> rows = rows_to_check(arrays, x.coverage);
  std::vector<RowErrors> errors(rows.size());
#pragma omp parallel for schedule(dynamic, 8) if (count * arrays.sizes.n > 16 * kWorthThreads)
  for (std::size_t i = 0; i < rows.size(); ++i)
    errors[i] = errors_of(arrays, rows[i], x.arithmetic, rounding);

  RowErrors all;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (errors[i].wrong_column >= 0) return wrong_entry(x, arrays, rows[i], errors[i], rounding);
    all.squared_error += errors[i].squared_error;
    all.squared_size += errors[i].squared_size;
    all.squared_allowance += errors[i].squared_allowance;
  }

  const auto relative = [&](double squared) {
    return squared == 0 ? 0 : std::sqrt(squared / all.squared_size);
  };
  Verdict verdict = {"", relative(all.squared_error)};
  // A long row's bound is wide enough to hide a missing tile. Random errors mostly cancel, though.
  if (rounding == Rounding::kRandom && all.squared_error > all.squared_allowance) {
    verdict.complaint = fmt::format(
        "each entry is close, but together they are off by {:.1e}, where rounding explains {:.1e}",
        verdict.error, relative(all.squared_allowance));
  }
  if (x.arithmetic == Arithmetic::kBf16 &&
      !is_unwritten(x.result<Attention::Bf16>() + count, count * sizeof(Attention::Bf16))) {
    verdict.complaint = "memory past the end of the output was written";
  }
  return verdict;
}

}  // namespace course
