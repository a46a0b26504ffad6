#pragma once

// These are the three ways to FP32's accuracy with Hopper's wgmma and TMA. gemm.cu asks each way
// whether it suits() a call, how many cycles() it would take, and how many bytes() of workspace it
// needs. This folder is compiled for sm_90a alone.

#include "01_cpu_gemm/shared/gemm_call.hpp"
#include "04_column_major/lib/gathered_schedule.hpp"
#include "04_column_major/lib/hopper/losses.hpp"

namespace course::hopper {

// Step 9 packs both operands, and then takes three TF32 products.
struct SplitTf32 {
  const GemmCall& call;

  bool suits() const { return call.reads_inputs() && call.products() == 1; }
  double cycles() const;  // This is a rough estimate for an H100.
  std::size_t bytes() const;
  void launch(void* workspace, cudaStream_t stream, IfLossy only_if = {}) const;
};

// Step 10 takes three FP16 products. It falls back on step 9 if the device finds that the values
// need TF32's range.
struct SplitFp16 {
  SplitTf32 tf32;

  bool suits() const { return tf32.call.math == Math::kSplit && tf32.suits(); }
  double cycles() const;
  std::size_t bytes() const;
  void launch(void* workspace, cudaStream_t stream) const;
};

// The gathering loop reads A where it lies. It takes three products in TF32, or in FP16 after a
// first pass over B.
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
