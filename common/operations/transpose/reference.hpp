#pragma once

// check_transposition() tests whether a step has transposed a matrix correctly.

#include <cstddef>
#include <cstdint>

#include "common/harness/array_shape.hpp"
#include "common/harness/verdict.hpp"

namespace course {

// `in` is rows×cols and `out` is cols×rows, both row-major.
struct Transposition {
  const std::byte* in;
  const std::byte* out;
  std::int64_t rows, cols;
  int element_bytes;
  ToNumber as_number = nullptr;  // If this is null, a wrong element is shown as bytes.
};

// A transpose computes nothing, so every bit must match.
Verdict check_transposition(const Transposition& transposition);

}  // namespace course
