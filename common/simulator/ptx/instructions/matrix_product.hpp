#pragma once

// This file computes D = A * B + C, as mma and wmma.mma ask for it.

#include <optional>

#include "common/simulator/ptx/instructions/fragment.hpp"
#include "common/simulator/ptx/instructions/narrow_floats.hpp"

namespace course::sim::ptx {

struct MatrixProduct {
  MatrixShape shape;
  FragmentLayout d, a, b, c;
  int b_starts_at = 0, c_starts_at = 0;  // These are places among the inputs.

  // Only half of a sparse A is stored, and the last input has metadata that says which half. This
  // selects the lanes that supply it.
  std::optional<int> sparsity_selector = {};

  // This is the number of products that a tensor core's adder takes at once.
  int block = 0;
  Rounding rounding = Rounding::kNearestEven;  // Only f64 has a choice.
  bool saturates = false;                      // Only integers may.
  bool uses_xor = false;                       // Single bits may use it instead of `and`.
};

// Each gives the instruction its handler.
void run_on_tensor_core(Decoder& decoder, const MatrixProduct& product);
void run_in_double_precision(Decoder& decoder, const MatrixProduct& product);
void run_on_integers(Decoder& decoder, const MatrixProduct& product);
// Volta's m8n8k4 is four products, each by eight lanes. Their rows are stacked in A, B and C.
void run_in_quad_pairs(Decoder& decoder, const MatrixProduct& product);

}  // namespace course::sim::ptx
