#pragma once

// This file works out how long a matrix product keeps a tensor core busy.

#include "common/simulator/gpus/gpus.hpp"

namespace course::sim {

inline constexpr int kTensorCoresInSm = 4;  // Each of an SM's four schedulers has one.

// A TensorWork is the arithmetic that one warp asks for with one instruction.
struct TensorWork {
  double multiply_adds = 0;  // The zeros that a sparse operand skips are not counted.
  int operand_bits = 16;
  bool has_float_sums = false, is_wgmma = false;
};

double tensor_core_cycles(const Gpu& gpu, const TensorWork& work);

}  // namespace course::sim
