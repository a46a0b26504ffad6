#pragma once

// This is the slow and complete check of a matrix product. reference.hpp has the quick one.

#include <cstdint>
#include <vector>

#include "common/operations/gemm/product.hpp"

namespace course {

// This function compares every entry of C with a float64 product. It returns the rows in which some
// entry is beyond its error bound.
std::vector<std::int64_t> rows_with_wrong_entries(const Product& product, Rounding rounding);

}  // namespace course
