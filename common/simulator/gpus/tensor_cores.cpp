// This file turns the multiply-adds of one instruction into cycles of a tensor core.

#include "common/simulator/gpus/tensor_cores.hpp"

namespace course::sim {

// A tensor core takes in the same number of bits in each cycle. So its rate for bytes is twice its
// rate for FP16, and its rate for TF32 is half of that.
double tensor_core_cycles(const Gpu& gpu, const TensorWork& work) {
  const double in_sm = work.operand_bits == 64
                           ? gpu.double_tensor_lanes
                           : (work.has_float_sums ? gpu.tensor_lanes : gpu.half_tensor_lanes) *
                                 16.0 / work.operand_bits * (work.is_wgmma ? 1 : gpu.mma_share);
  return work.multiply_adds * kTensorCoresInSm / in_sm;
}

}  // namespace course::sim
