#pragma once

// A ring of stages in shared memory. TMA fills them, at the word of one thread, while the warps
// use those that are full. Or other warps fill them. With kPaired, the two blocks of a cluster fill
// each other's stages.

#include "04_column_major/lib/hopper/copies.cuh"
#include "common/device/check.hpp"

namespace course::hopper {

template <class Stage, int kStages, bool kPaired = false, bool kLanesRead = true>
class Pipeline {
 public:
  // So much shared memory has to be asked for, before the kernel is launched with it.
  template <class Kernel>
  static std::size_t reserve_for(Kernel* kernel) {
    check(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Pipeline)),
        "asking for shared memory");
    return sizeof(Pipeline);
  }

  static __device__ Pipeline& of_block(int using_warps, int filling_warps = 1) {
    extern __shared__ __align__(1024) std::byte memory[];
    auto& pipeline = reinterpret_cast<Pipeline&>(memory);
    if (threadIdx.x == 0) {
      for (ptx::Barrier& barrier : pipeline.filled_) barrier.start(filling_warps);
      for (ptx::Barrier& barrier : pipeline.emptied_)
        barrier.start(using_warps * (kLanesRead ? 32 : 1) * (kPaired ? 2 : 1));
    }
    // Nobody may use a barrier before it has been started.
    kPaired ? ptx::sync_cluster() : __syncthreads();
    return pipeline;
  }

  // `copy(stage, barrier)` starts the bulk copies of a whole stage.
  template <class Copy>
  __device__ void fill(unsigned turn, Copy copy) {
    const int stage = turn % kStages;
    if (threadIdx.x == 0) {
      if (turn >= kStages) emptied_[stage].wait_for_end_of(turn / kStages - 1);
      filled_[stage].arrive_and_announce(sizeof(Stage));
      copy(stages_[stage], filled_[stage]);
    }
    __syncwarp();
  }

  // `store(stage)` stores this lane's share of a stage, for wgmma to read.
  template <class Store>
  __device__ __forceinline__ void fill_by_lanes(unsigned turn, Store store) {
    const int stage = turn % kStages;
    if (turn >= kStages) emptied_[stage].wait_for_end_of(turn / kStages - 1);
    store(stages_[stage]);
    ptx::show_stores_to_wgmma_and_tma();
    __syncwarp();  // One lane speaks for all.
    if (threadIdx.x % 32 == 0) filled_[stage].arrive();
  }

  __device__ const Stage& wait_for(unsigned turn) {
    filled_[turn % kStages].wait_for_end_of(turn / kStages);
    return stages_[turn % kStages];
  }

  __device__ void release(unsigned turn) {
    ptx::Barrier& emptied = emptied_[turn % kStages];
    if constexpr (kLanesRead && kPaired) {
      for (unsigned rank = 0; rank < 2; ++rank) emptied.arrive_in_block(rank);
    } else if constexpr (kLanesRead) {
      emptied.arrive();
    } else {
      __syncwarp();  // Only wgmma has read the stage, so one lane can speak for all.
      if (kPaired && threadIdx.x % 32 < 2) emptied.arrive_in_block(threadIdx.x % 32);
      if (!kPaired && threadIdx.x % 32 == 0) emptied.arrive();
    }
  }

 private:
  Stage stages_[kStages];
  ptx::Barrier filled_[kStages], emptied_[kStages];
};

}  // namespace course::hopper
