#pragma once

// Stream-K (schedule.hpp) may cut a tile into pieces, which different workers multiply. The *fixup*
// adds up the sums of those pieces.

#include <cuda/atomic>

#include "04_column_major/lib/hopper/tile_scheduler.cuh"
#include "04_column_major/lib/slices.cuh"

namespace course::hopper {

// A worker whose share starts inside a tile does that piece first, and *gives* its sums to the
// workspace. The worker that has the tile's start does its piece last. It then *takes* the others'
// sums, in a fixed order. Each warp deals only with the warp that has the same rows in the other
// worker.
class Fixup {
 public:
  Fixup(void* workspace, const Schedule& schedule)
      : flags_(gemm::aligned<Flag, kFixupAlignment>(workspace)),
        sums_(gemm::aligned<std::byte, kFixupAlignment>(flags_ +
                                                        schedule.blocks() * kMostConsumerWarps)) {}

  // Returns whether `sums` now holds the whole tile's sums, which the caller must then store. The
  // block has kWarps warps that hold sums, with consecutive numbers.
  template <int kWarps, class Sum, int kCount>
  __device__ __forceinline__ bool completes(Sum (&sums)[kCount], const Piece& piece,
                                            const TileScheduler& scheduler) const {
    const int share = scheduler.own_share();
    if (piece.skipped > 0) {
      give(sums, slot_of<kWarps>(share));
      return false;
    }
    for (int later = share + 1; scheduler.continues(piece, later); ++later)
      take(sums, slot_of<kWarps>(later));
    return true;
  }

 private:
  // A flag says that a warp has given its sums. Clearing the flags beforehand would take one more
  // launch. Instead, the warp that takes the sums clears the flag, and kReady is a value that a
  // workspace does not otherwise hold. As floats, it is two NaN that no sum gives. Other data
  // matches it only by a chance of one in 2^64.
  using Flag = std::uint64_t;
  static constexpr Flag kReady = 0x7FA5'C3E1'FF9D'B247;

  template <int kWarps>
  static __device__ int slot_of(int share) {
    static_assert(kWarps <= kMostConsumerWarps);
    return (share * ptx::cluster_size() + ptx::cluster_rank()) * kWarps + threadIdx.x / 32 % kWarps;
  }
  __device__ cuda::atomic_ref<Flag, cuda::thread_scope_device> flag(int slot) const {
    return cuda::atomic_ref<Flag, cuda::thread_scope_device>(flags_[slot]);
  }
  template <class Sum, int kCount>
  __device__ gemm::Four<Sum>* sums_of_lane(int slot) const {
    return reinterpret_cast<gemm::Four<Sum>*>(sums_) + slot * (kCount / 4 * 32) + threadIdx.x % 32;
  }

  template <class Sum, int kCount>
  __device__ __forceinline__ void give(const Sum (&sums)[kCount], int slot) const {
    gemm::Four<Sum>* to = sums_of_lane<Sum, kCount>(slot);
#pragma unroll
    for (int i = 0; i < kCount; i += 4)
      __stcg(to + i / 4 * 32, gemm::Four<Sum>{sums[i], sums[i + 1], sums[i + 2], sums[i + 3]});
    __syncwarp();  // Every lane has stored its sums, so one lane can set the flag.
    if (threadIdx.x % 32 == 0) flag(slot).store(kReady, cuda::memory_order_release);
  }

  template <class Sum, int kCount>
  __device__ __forceinline__ void take(Sum (&sums)[kCount], int slot) const {
    // The lanes wait together. If one waited for all, the compiler would have to allow for a warp
    // that stays apart, and the main loop would take more instructions.
    while (__any_sync(~0U, flag(slot).load(cuda::memory_order_acquire) != kReady)) continue;
    __syncwarp();  // Every lane has seen the flag.
    if (threadIdx.x % 32 == 0) flag(slot).store(0, cuda::memory_order_relaxed);
    const gemm::Four<Sum>* from = sums_of_lane<Sum, kCount>(slot);
#pragma unroll
    for (int i = 0; i < kCount; i += 4) {
      const gemm::Four<Sum> four = __ldcg(from + i / 4 * 32);
      sums[i] += four.x;
      sums[i + 1] += four.y;
      sums[i + 2] += four.z;
      sums[i + 3] += four.w;
    }
  }

  Flag* flags_;
  std::byte* sums_;
};

}  // namespace course::hopper
