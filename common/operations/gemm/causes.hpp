#pragma once

// These functions name the mistake behind a wrong matrix product. Each known mistake predicts a
// value for every entry. A mistake is named only if the wrong entries have the values that it
// predicts.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/harness/mistakes.hpp"
#include "common/operations/gemm/product.hpp"

namespace course {

// The evidence is a wrong product, together with the places of some of its wrong entries.
struct Evidence {
  using Place = Mistakes::Place;
  // A Prediction returns the value that a mistake would give an entry. It returns nothing if the
  // mistake would read outside a matrix.
  using Prediction = std::function<std::optional<ExactSum>(std::int64_t row, std::int64_t col)>;

  const Product& product;
  std::vector<Place> wrong;  // This is a sample of the entries that are beyond their error bound.

  // The result is true if the entry equals this sum, within the error of the product's arithmetic.
  bool matches(Place place, const ExactSum& sum) const;
  // The result is true if every wrong entry matches its prediction.
  bool is_given_by(const Prediction& predict) const;
  bool is_all_nan() const;
};

// This function tries mistakes in the indices of row-major matrices, and then calls
// explain_terms().
std::optional<std::string> explain_row_major(const Evidence& evidence);

// This function looks for terms that are missing from the sums, or are added more than once.
std::optional<std::string> explain_terms(const Evidence& evidence);

// This function looks for values that were rounded to too few bits, or that left FP16's range.
// `evidence.wrong` may be empty.
std::optional<std::string> explain_lost_bits(const Evidence& evidence);

}  // namespace course
