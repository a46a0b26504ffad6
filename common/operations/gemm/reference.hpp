#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/harness/array_shape.hpp"
#include "common/harness/verdict.hpp"
#include "common/operations/gemm/product.hpp"

namespace course {

struct Evidence;  // In causes.hpp.

// Names the mistake that would give these wrong entries, if it can.
using Explain = std::function<std::optional<std::string>(const Evidence&)>;

// Compares C with a float64 product. Of a large C it compares sampled rows, and every row that
// looks wrong when C is multiplied by a random vector, which takes only about n² steps. With
// Coverage::kEveryEntry it then goes on to all the other rows.
//
// If C is wrong, it looks for lost precision, and then for the mistakes that `explain` knows.
// Without `explain`, those are the mistakes of row-major kernels.
Verdict check_product(const Product& product, Rounding rounding = Rounding::kRandom,
                      const Explain& explain = {});

// A wrong product is shown as matrices of these shapes, in whatever order they lie in memory.
struct ProductShapes {
  ProductShapes(std::int64_t m, std::int64_t n, std::int64_t k)
      : a{"A", {{"row", m}, {"k", k}}},
        b{"B", {{"k", k}, {"col", n}}},
        c{"C", {{"row", m}, {"col", n}}} {}

  ArrayShape a, b, c;
};

}  // namespace course
