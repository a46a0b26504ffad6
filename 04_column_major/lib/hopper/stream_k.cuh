#pragma once

// A block's way through its share of a Schedule, and how the pieces of a cut tile come together.

#include <cuda/atomic>

#include "04_column_major/lib/hopper/packing.cuh"
#include "04_column_major/lib/schedule.hpp"

namespace course::hopper {

// Shares are numbered against the blocks. A block then waits only for some that started before it.
__device__ __forceinline__ int own_share() { return gridDim.x - 1 - blockIdx.x; }

__device__ __forceinline__ int start_of(const Schedule& schedule, int share) {
  const int each = schedule.grains / schedule.blocks, longer = schedule.grains % schedule.blocks;
  return (share * each + min(share, longer)) * schedule.grain;
}

// The panels from `start` to the end of their tile, or of the share. After the share it has none.
struct Stretch {
  __device__ Stretch(const Schedule& schedule, int start, int end_of_share) : start(start) {
    const gemm::Plan& plan = schedule.plan;
    const unsigned tile = static_cast<unsigned>(start) / schedule.panels, row = tile / plan.across;
    skipped = start - tile * schedule.panels;
    panels = min(schedule.panels - skipped, end_of_share - start);
    split = row / plan.down;
    down = row % plan.down;
    across = tile % plan.across;
    first_k = panels > 0 ? split * plan.slice + skipped * kDepth : plan.k;
  }

  int start, panels;
  int skipped;  // The tile's panels that earlier shares have.
  int split, down, across, first_k;
};

// A share that starts within a tile does that piece first, and leaves its sums in the workspace.
// The share that has the tile's start comes to it last, and adds the others' sums in a fixed order.
class Handover {
 public:
  Handover(void* workspace, int blocks)
      : flags_(gemm::aligned<Flag, kHandoverAlignment>(workspace)),
        sums_(reinterpret_cast<float4*>(flags_ + blocks * kSummingWarps)) {}

  template <int kCount>
  __device__ __forceinline__ void give(const float (&sums)[kCount]) const {
    float4* to = sums_ + slot(own_share()) * (kCount / 4 * 32) + threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < kCount; i += 4)
      __stcg(to + i / 4 * 32, make_float4(sums[i], sums[i + 1], sums[i + 2], sums[i + 3]));
    __syncwarp();  // One lane vouches for the stores of all.
    if (threadIdx.x % 32 == 0) flag(own_share()).store(kReady, cuda::memory_order_release);
  }

  template <int kCount>
  __device__ __forceinline__ void take(float (&sums)[kCount], int share) const {
    if (threadIdx.x % 32 == 0) {
      while (flag(share).load(cuda::memory_order_acquire) != kReady) continue;
      flag(share).store(0, cuda::memory_order_relaxed);
    }
    __syncwarp();  // That lane has waited for all.
    const float4* from = sums_ + slot(share) * (kCount / 4 * 32) + threadIdx.x % 32;
#pragma unroll
    for (int i = 0; i < kCount; i += 4) {
      const float4 four = __ldcg(from + i / 4 * 32);
      sums[i] += four.x;
      sums[i + 1] += four.y;
      sums[i + 2] += four.z;
      sums[i + 3] += four.w;
    }
  }

 private:
  // Clearing the flags beforehand would take one more launch. Instead, whoever takes a flag clears
  // it, and its value is one that a workspace does not otherwise hold: two NaN that no sum gives.
  using Flag = std::uint64_t;
  static constexpr Flag kReady = 0x7FA5'C3E1'FF9D'B247;

  static __device__ int slot(int share) {
    return share * kSummingWarps + threadIdx.x / 32 % kSummingWarps;
  }
  __device__ cuda::atomic_ref<Flag, cuda::thread_scope_device> flag(int share) const {
    return cuda::atomic_ref<Flag, cuda::thread_scope_device>(flags_[slot(share)]);
  }

  Flag* flags_;
  float4* sums_;
};

}  // namespace course::hopper
