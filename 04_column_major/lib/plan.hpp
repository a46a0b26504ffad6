#pragma once

// How a GEMM is shared out among blocks.

#include <course/gemm.hpp>
#include <cstdint>

#include "common/device/check.hpp"

namespace course::gemm {

constexpr int ceil_div(std::int64_t total, std::int64_t size) {
  return static_cast<int>((total + size - 1) / size);
}

struct Plan {
  int m, n, k;
  int products;
  int tile;           // An index into Tiles.
  int down, across;   // Tiles of one C.
  int splits;         // Slices of K, each with blocks of its own. Their sums meet in the workspace.
  int slice;          // The depth of each but the last.
  Math math;          // kFp32 or kSplitTf32.
  double cycles = 0;  // Of an H100, roughly.

  std::int64_t blocks() const { return std::int64_t{down} * across * splits * products; }
  std::size_t workspace_bytes() const;
};

// The plan that should be fastest on the current device. No size may be 0. Throws BadArgument.
Plan make_plan(int m, int n, int k, std::int64_t products, const GpuTuning& tuning,
               Math math = Math::kFp32);

// One split product is a few times less exact than FP32's. Only a long sum makes up for that.
inline constexpr int kShortestSplit = 64;

// The first address in a workspace that is a multiple of kBytes.
template <class T, std::size_t kBytes = alignof(T)>
T* aligned(void* workspace) {
  return reinterpret_cast<T*>((reinterpret_cast<std::uintptr_t>(workspace) + kBytes - 1) / kBytes *
                              kBytes);
}

int device_attribute(cudaDeviceAttr attribute);

// Whether a call may take one of the ways in hopper/, in place of the main loop's plan. With
// tuning.wgmma set, it then must.
bool may_take_wgmma(Math math, const Plan& rival, const GpuTuning& tuning,
                    int shortest_k = kShortestSplit);

}  // namespace course::gemm
