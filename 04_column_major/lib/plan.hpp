#pragma once

// A *plan* says how the main loop divides a GEMM among blocks. Each block computes one tile of C.
// If there are too few tiles to fill the GPU, K is split into *slices* too, each with its own
// blocks.

#include <course/gemm.hpp>
#include <cstdint>

#include "common/device/check.hpp"

namespace course::gemm {

constexpr int ceil_div(std::int64_t total, std::int64_t size) {
  return static_cast<int>((total + size - 1) / size);
}

struct Plan {
  int m, n, k;
  int products;       // The batch has this many products.
  int tile;           // This is an index into Tiles.
  int down, across;   // One C has this many tiles in each direction.
  int splits;         // K has this many slices. Their sums meet in the workspace.
  int slice;          // Each slice but the last goes this far along K.
  Math math;          // This is kFp32 or kSplitTf32.
  double cycles = 0;  // This is a rough estimate of the time on an H100.

  std::int64_t blocks() const { return std::int64_t{down} * across * splits * products; }
  std::size_t workspace_bytes() const;
};

// Returns the plan that should be fastest on the current device. No size may be 0. Throws
// BadArgument.
Plan make_plan(int m, int n, int k, std::int64_t products, const GpuTuning& tuning,
               Math math = Math::kFp32);

// One split product is a few times less exact than an FP32 product. Only a long sum makes up for
// that, so a shorter K than this stays in FP32.
inline constexpr int kShortestSplit = 64;

// Returns the first address in a workspace that is a multiple of kBytes.
template <class T, std::size_t kBytes = alignof(T)>
T* aligned(void* workspace) {
  return reinterpret_cast<T*>((reinterpret_cast<std::uintptr_t>(workspace) + kBytes - 1) / kBytes *
                              kBytes);
}

int device_attribute(cudaDeviceAttr attribute);

// Returns whether a call may take one of the ways in hopper/, in place of `rival`, which is the
// main loop's plan. If tuning.wgmma is set, the call then must.
bool may_take_wgmma(Math math, const Plan& rival, const GpuTuning& tuning,
                    int shortest_k = kShortestSplit);

}  // namespace course::gemm
