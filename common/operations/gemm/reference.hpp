#pragma once

// check_product() tests whether a step has multiplied two matrices of floats correctly.

#include <functional>
#include <optional>
#include <string>

#include "common/harness/array_shape.hpp"
#include "common/harness/verdict.hpp"
#include "common/operations/gemm/product.hpp"

namespace course {

struct Evidence;  // causes.hpp defines this.

// An Explain function names the mistake that would give these wrong entries, if it can.
using Explain = std::function<std::optional<std::string>(const Evidence&)>;

// This function compares C with a float64 product. If C is large, it compares only some rows: a
// random sample, and the rows that look most wrong when C is multiplied by a random vector. That
// test takes only about n² operations. With Coverage::kEveryEntry, it then checks all the other
// rows too.
//
// If C is wrong, the function looks for lost precision, and then for the mistakes that `explain`
// knows. Without `explain`, it looks for the mistakes of row-major kernels.
Verdict check_product(const Product& product, Rounding rounding = Rounding::kRandom,
                      const Explain& explain = {});

// A wrong product is shown as matrices of these shapes, whatever their order in memory.
struct ProductShapes {
  ProductShapes(std::int64_t m, std::int64_t n, std::int64_t k)
      : a{"A", {{"row", m}, {"k", k}}},
        b{"B", {{"k", k}, {"col", n}}},
        c{"C", {{"row", m}, {"col", n}}} {}

  ArrayShape a, b, c;
};

}  // namespace course
