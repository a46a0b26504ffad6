// This file recognises common mistakes in a matrix product. For each mistake, it computes what the
// wrong entries would be, and compares those values with the step's. A number such as 0x1p-7 is a
// hexadecimal float, and means 2⁻⁷.

#include "common/operations/gemm/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/harness/precision.hpp"
#include "common/harness/random.hpp"

namespace course {
namespace {

using Index = std::int64_t;

// A BF16 result has only 8 bits, so one or two entries can match a mistake by chance. At least this
// many entries must match.
constexpr std::size_t kFewestCoarseEntries = 3;

// A Walk says which elements a sum takes from a matrix: the index of the first, and the distance
// from each to the next.
struct Walk {
  Index first, step;
};
Walk along_row(Index row, Index length) { return {row * length, 1}; }
Walk down_column(Index col, Index length) { return {col, length}; }

// This function returns the dot product along two walks, or nothing if a walk leaves its matrix.
std::optional<ExactSum> sum_along(const Product& p, Walk in_a, Walk in_b) {
  ExactSum sum;
  for (Index i = 0; i < p.k; ++i) {
    const Index at_a = in_a.first + i * in_a.step, at_b = in_b.first + i * in_b.step;
    if (at_a >= p.m * p.k || at_b >= p.k * p.n) return std::nullopt;
    sum.add(double{p.a[at_a]} * p.b[at_b]);
  }
  return sum;
}

bool all_wrong_results(const Evidence& evidence, bool (*holds)(float result)) {
  return std::ranges::all_of(evidence.wrong, [&](Evidence::Place at) {
    return holds(evidence.product.result(at.row, at.col));
  });
}

std::optional<std::string> explain_whole_numbers(const Evidence& evidence) {
  // No usual kernel has a tile that is deeper than this along K.
  constexpr Index kLongestTile = 128;
  if (all_wrong_results(evidence, [](float x) { return x == 0; })) {
    // A kernel that drops its last tile also gives 0, if K fits into that one tile.
    if (evidence.product.k <= kLongestTile) return std::nullopt;
    return "the wrong results are whole numbers, all 0: either the sum is an int, or nothing is "
           "ever added to them";
  }
  // Large floats are often whole numbers anyway, so only those below 2¹⁶ count.
  if (all_wrong_results(evidence,
                        [](float x) { return x == std::round(x) && std::abs(x) < 0x1p16; })) {
    return "the results are whole numbers: is the sum an int?";
  }
  return std::nullopt;
}

std::optional<std::string> explain_indices(const Evidence& evidence) {
  const Product& p = evidence.product;
  const auto with_row_lengths = [&](Index of_a, Index of_b) {
    return evidence.is_given_by([&](Index row, Index col) {
      return sum_along(p, along_row(row, of_a), down_column(col, of_b));
    });
  };
  if (evidence.is_given_by([&](Index row, Index col) {
        const Index flat = row * p.n + col;
        return sum_along(p, along_row(flat % p.m, p.k), down_column(flat / p.m, p.n));
      })) {
    return "C is transposed: its index should be row * n + col";
  }
  if (with_row_lengths(p.k, p.m) || evidence.is_given_by([&](Index row, Index col) {
        const Index flat = row * p.n + col;
        return sum_along(p, along_row(flat / p.m, p.k), down_column(flat % p.m, p.n));
      })) {
    return "M and N are swapped: the rows of B and of C are n long, not m";
  }
  if (with_row_lengths(p.n, p.n) || with_row_lengths(p.m, p.n) || with_row_lengths(p.k, p.k))
    return "a row length is wrong: A's rows are k long, and B's are n long";
  if (evidence.is_given_by([&](Index row, Index col) {
        return sum_along(p, down_column(row, p.m), down_column(col, p.n));
      })) {
    return "A is read transposed, as if it were stored in the other order";
  }
  if (evidence.is_given_by([&](Index row, Index col) {
        return sum_along(p, along_row(row, p.k), along_row(col, p.k));
      })) {
    return "B is read transposed, as if it were stored in the other order";
  }
  return std::nullopt;
}

// This function tests whether all the wrong sums have only their first few terms or, with
// `from_the_end`, only their last few. If so, it returns how many terms they have.
std::optional<Index> terms_added(const Evidence& evidence, bool from_the_end) {
  const Product& p = evidence.product;
  const std::vector<Evidence::Place>& wrong = evidence.wrong;
  std::vector<ExactSum> sums(wrong.size());
  for (std::size_t i = 0; i < wrong.size(); ++i) sums[i].add(p.carried(wrong[i].row, wrong[i].col));
  for (Index terms = 1; terms < p.k; ++terms) {
    bool all_match = true;
    for (std::size_t i = 0; i < wrong.size(); ++i) {
      sums[i].add(p.term(wrong[i].row, wrong[i].col, from_the_end ? p.k - terms : terms - 1));
      all_match = all_match && evidence.matches(wrong[i], sums[i]);
    }
    if (all_match) return terms;
  }
  return std::nullopt;
}

// The result is true if the wrong entries are `times` times their right values. The extra products
// may have fewer bits than the proper ones, so the comparison allows an error of 2⁻⁷.
bool is_multiple(const Evidence& evidence, int times) {
  const Product& p = evidence.product;
  return evidence.wrong.size() >= kFewestCoarseEntries &&
         std::ranges::all_of(evidence.wrong, [&](Evidence::Place at) {
           const ExactSum sum = p.exact(at.row, at.col);
           const double allowed = 0x1p-7 * times * (std::abs(sum.value) + std::sqrt(sum.squares));
           return std::abs(p.result(at.row, at.col) - times * sum.value) <= allowed;
         });
}

SumOfProducts entry_at(const Product& p, Evidence::Place at) {
  SumOfProducts entry{.a = {p.a + at.row * p.k, p.a + (at.row + 1) * p.k},
                      .b = {},
                      .result = p.result(at.row, at.col),
                      .scale = p.alpha,
                      .offset = p.carried(at.row, at.col)};
  for (Index i = 0; i < p.k; ++i) entry.b.push_back(p.b[i * p.n + at.col]);
  return entry;
}

// This function picks entries from all over C. It leaves out those in `evidence.wrong`, so that no
// entry counts twice.
std::vector<Evidence::Place> other_places(const Evidence& evidence) {
  constexpr Index kMostPlaces = 24;
  const Product& p = evidence.product;
  const Index entries = p.m * p.n, count = std::min(entries, kMostPlaces);
  std::vector<Evidence::Place> places;
  for (Index i = 0; i < count; ++i) {
    const Index flat =
        i * entries / count + static_cast<Index>(random_bits(6, i) % (entries / count));
    const Evidence::Place place{flat / p.n, flat % p.n};
    const auto is_it = [&](Evidence::Place at) {
      return at.row == place.row && at.col == place.col;
    };
    if (std::ranges::none_of(evidence.wrong, is_it)) places.push_back(place);
  }
  return places;
}

// An InRange function returns what FP16's range leaves of a value. `largest` is the largest
// absolute value in the same row of A, or column of B.
using InRange = double (*)(float value, float largest);

// The result is true if FP16's range explains every sampled result. The sample must have several
// entries that the range damages, and several that it does not.
bool is_explained_by_range(const PrecisionSample& sample, InRange in_range) {
  const auto largest_in = [](const std::vector<float>& values) {
    float largest = 0;
    for (const float value : values) largest = std::max(largest, std::abs(value));
    return largest;
  };
  std::size_t damaged = 0, kept = 0;
  for (const std::vector<SumOfProducts>* entries : {&sample.wrong, &sample.random}) {
    for (const SumOfProducts& entry : *entries) {
      const float largest_a = largest_in(entry.a), largest_b = largest_in(entry.b);
      ExactSum exact, left;
      for (std::size_t i = 0; i < entry.a.size(); ++i) {
        exact.add(double{entry.a[i]} * entry.b[i]);
        left.add(in_range(entry.a[i], largest_a) * in_range(entry.b[i], largest_b));
      }
      const auto is_near = [&](double value) {
        // The margin of 2⁻⁸ allows for ordinary rounding to FP16.
        return std::abs(value - left.value) <= 0x1p-8 * left.magnitude;
      };
      const bool overflows = !std::isfinite(left.value);
      if (overflows ? std::isfinite(entry.result) : !is_near(entry.result)) return false;
      ++(overflows || !is_near(exact.value) ? damaged : kept);
    }
  }
  return damaged >= kFewestCoarseEntries && kept >= kFewestCoarseEntries;
}

std::optional<std::string> explain_range(const PrecisionSample& sample) {
  const InRange when_scaled = [](float value, float largest) -> double {
    // Even a scaled low part cannot hold so small a value.
    return std::abs(value) < 0x1p-52F * largest ? 0 : value;
  };
  const InRange as_it_is = [](float value, float /*largest*/) -> double {
    // FP16 rounds 65520 or more to infinity, and 2⁻²⁵ or less to 0.
    if (std::abs(value) >= 65520) return INFINITY;
    return std::abs(value) <= 0x1p-25F ? 0 : value;
  };
  if (is_explained_by_range(sample, when_scaled)) {
    return "these matrices are graded, and the entries that are far smaller than the rest of "
           "their\n"
           "line count as 0. FP16's range is too short for them, even with scaling: use TF32";
  }
  if (is_explained_by_range(sample, as_it_is)) {
    return "values outside FP16's range have become infinities or zeros: scale each line by a\n"
           "power of two, or use TF32, which has a float's range";
  }
  return std::nullopt;
}

}  // namespace

bool Evidence::matches(Evidence::Place place, const ExactSum& sum) const {
  return product.accuracy(Rounding::kRandom).accepts(product.result(place.row, place.col), sum);
}

bool Evidence::is_given_by(const Prediction& predict) const {
  if (is_coarse(product.arithmetic) && wrong.size() < kFewestCoarseEntries) return false;
  return std::ranges::all_of(wrong, [&](Evidence::Place at) {
    const std::optional<ExactSum> sum = predict(at.row, at.col);
    return sum && matches(at, *sum);
  });
}

bool Evidence::is_all_nan() const {
  return all_wrong_results(*this, [](float x) { return std::isnan(x); });
}

std::optional<std::string> explain_row_major(const Evidence& evidence) {
  if (evidence.is_all_nan())
    return "unset memory is NaN here, so something was read before it was written";
  std::optional<std::string> cause = explain_whole_numbers(evidence);
  if (!cause) cause = explain_indices(evidence);
  return cause ? cause : explain_terms(evidence);
}

std::optional<std::string> explain_terms(const Evidence& evidence) {
  const Product& p = evidence.product;
  for (const int times : {2, 3}) {
    if (is_multiple(evidence, times))
      return fmt::format("the results are {} times too large: a product is added again", times);
  }
  // A fragment is the tile of one tensor-core instruction. If K fits into one fragment, an empty
  // register would look like a loop that ends early, so no cause is named.
  constexpr Index kDeepestFragment = 16;
  if (p.arithmetic != Arithmetic::kFp32 && p.k <= kDeepestFragment) return std::nullopt;
  if (is_coarse(p.arithmetic) && evidence.wrong.size() < kFewestCoarseEntries) return std::nullopt;

  if (const std::optional<Index> terms = terms_added(evidence, false)) {
    if (*terms + 1 == p.k && *terms % 4 != 0)
      return "the last of the sum's terms is missing, or is 0";
    return fmt::format("the last K tile was dropped: the sum has only the first {} of {} terms",
                       *terms, p.k);
  }
  if (const std::optional<Index> terms = terms_added(evidence, true)) {
    return fmt::format(
        "the sum has only the last {} of {} terms: is it reset or overwritten inside the loop "
        "over K?",
        *terms, p.k);
  }
  return std::nullopt;
}

std::optional<std::string> explain_lost_bits(const Evidence& evidence) {
  const Product& p = evidence.product;
  constexpr Index kLongestSum = 16'384;  // Trying every hypothesis on a longer one takes seconds.
  if (p.k > kLongestSum) return std::nullopt;
  PrecisionSample sample{.wrong = {}, .random = {}, .arithmetic = p.arithmetic};
  for (const Evidence::Place at : evidence.wrong) sample.wrong.push_back(entry_at(p, at));
  for (const Evidence::Place at : other_places(evidence)) sample.random.push_back(entry_at(p, at));
  const std::optional<std::string> cause = explain_range(sample);
  return cause ? cause : explain_precision(sample);
}

}  // namespace course
