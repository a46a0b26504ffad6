#pragma once

// This file carries out a plan. It launches the main loop and then, if K was split, the *join*,
// which adds up the slices.

#include "04_column_major/lib/main_loop.cuh"
#include "04_column_major/lib/split_loop.cuh"
#include "common/device/check.hpp"

namespace course::gemm {

template <class Epilogue>
__global__ void __launch_bounds__(kJoinThreads)
    join_slices(const Plan plan, const PartialSums partial, const Epilogue epilogue) {
  add_slices(plan, partial, epilogue);
}

// `workspace` must have plan.workspace_bytes(). Kernels are slow to compile, so the kernels on
// tensor cores are compiled only for a caller that sets kTensorCores.
template <bool kTensorCores = false, class A, class B, class Epilogue>
void launch(const Plan& plan, const A& a, const B& b, const Epilogue& epilogue, void* workspace,
            cudaStream_t stream) {
  const PartialSums partial = PartialSums::in(workspace);
  with_tile(plan.tile, [&](auto tile) {
    using Tile = decltype(tile);
    const auto blocks = static_cast<unsigned>(plan.blocks());
    if (plan.math == Math::kFp32) {
      multiply<Tile><<<blocks, Tile::kThreads, 0, stream>>>(plan, a, b, epilogue, partial);
    } else if constexpr (kTensorCores && Tile::kSplitResident > 0) {
      multiply_split<Tile><<<blocks, Tile::kThreads, 0, stream>>>(plan, a, b, epilogue, partial);
    }
  });
  check_launch("launching the GEMM");
  if (plan.splits == 1) return;
  const JoinGrid grid(plan);
  join_slices<<<grid.blocks, grid.threads, 0, stream>>>(plan, partial, epilogue);
  check_launch("launching the sum of the GEMM's slices");
}

}  // namespace course::gemm
