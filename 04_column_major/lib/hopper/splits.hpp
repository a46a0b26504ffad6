#pragma once

// FP32 accuracy with Hopper's wgmma and TMA. This folder is compiled for sm_90a alone.

#include "01_cpu_gemm/shared/gemm_call.hpp"
#include "04_column_major/lib/gathered_schedule.hpp"
#include "04_column_major/lib/hopper/losses.hpp"

namespace course::hopper {

// Three TF32 products, of operands that are packed first.
struct SplitTf32 {
  const GemmCall& call;

  bool suits() const { return call.reads_inputs() && call.products() == 1; }
  double cycles() const;  // Of an H100, roughly.
  std::size_t bytes() const;
  void launch(void* workspace, cudaStream_t stream, IfLossy only_if = {}) const;
};

// Three FP16 products, or the way above if the device finds that the values need its range.
struct SplitFp16 {
  SplitTf32 tf32;

  bool suits() const { return tf32.call.math == Math::kSplit && tf32.suits(); }
  double cycles() const;
  std::size_t bytes() const;
  void launch(void* workspace, cudaStream_t stream) const;
};

// Three TF32 products, with no pass before them.
class SplitGathered {
 public:
  SplitGathered(const GemmCall& call, const GpuTuning& tuning);

  bool suits() const;
  double cycles() const { return schedule_.plan.cycles; }
  std::size_t bytes() const { return schedule_.workspace_bytes(); }
  void launch(void* workspace, cudaStream_t stream) const;

 private:
  const GemmCall& call_;
  Schedule schedule_{};
  bool transposed_ = false;
};

}  // namespace course::hopper
