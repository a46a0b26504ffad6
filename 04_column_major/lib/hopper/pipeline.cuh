#pragma once

// A ring of stages in shared memory. TMA fills them, at the word of one thread, while the warps
// use those that are full. With kPaired, the two blocks of a cluster fill each other's stages.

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

  static __device__ Pipeline& of_block(int using_warps) {
    extern __shared__ __align__(1024) std::byte memory[];
    auto& pipeline = reinterpret_cast<Pipeline&>(memory);
    if (threadIdx.x == 0) {
      for (ptx::Barrier& barrier : pipeline.filled_) barrier.start(1);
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

  __device__ const Stage& wait_for(unsigned turn) {
    filled_[turn % kStages].wait_for_end_of(turn / kStages);
    return stages_[turn % kStages];
  }

  __device__ void release(unsigned turn) {
    if (!kPaired) return emptied_[turn % kStages].arrive();
    if (kLanesRead) {
      for (unsigned rank = 0; rank < 2; ++rank) emptied_[turn % kStages].arrive_in_block(rank);
      return;
    }
    __syncwarp();  // Only wgmma has read the stage, so one lane can speak for all.
    if (threadIdx.x % 32 < 2) emptied_[turn % kStages].arrive_in_block(threadIdx.x % 32);
  }

 private:
  Stage stages_[kStages];
  ptx::Barrier filled_[kStages], emptied_[kStages];
};

}  // namespace course::hopper
