#pragma once

// A ring of stages in shared memory. TMA fills them, at the word of one thread, while the warps
// use those that are full. Or other warps fill them. With kPaired, the two blocks of a cluster fill
// each other's stages, so a stage is free only when both have released it.

#include "04_column_major/lib/hopper/launch.cuh"

namespace course::hopper {

template <class Stage, int kStages, bool kPaired = false, bool kLanesRead = true>
class Pipeline {
 public:
  // Counts the stages that have been filled so far, and runs on from one tile to the next.
  struct Turn {
    __device__ Turn(unsigned count = 0) : stage(count % kStages), phase(count / kStages % 2) {}

    // For a short loop, in which those divisions would take too long.
    __device__ Turn next() const {
      Turn turn;
      turn.stage = stage == kStages - 1 ? 0 : stage + 1;
      turn.phase = stage == kStages - 1 ? phase ^ 1 : phase;
      return turn;
    }

    unsigned stage, phase;
  };

  // Every thread of the block calls this first.
  __device__ void init(int using_warps, int filling_warps = 1) {
    if (threadIdx.x == 0) {
      for (ptx::Mbarrier& barrier : filled_) barrier.init(filling_warps);
      for (ptx::Mbarrier& barrier : emptied_)
        barrier.init(using_warps * (kLanesRead ? 32 : 1) * (kPaired ? 2 : 1));
      ptx::fence_proxy_async();
    }
    // Nobody may use a barrier before it has been initialised.
    kPaired ? ptx::sync_cluster() : __syncthreads();
  }

  // Every thread calls this last. A block's barriers must last while the other may arrive at them.
  __device__ void finish() const {
    if (kPaired) ptx::sync_cluster();
  }

  // For one thread of each filling warp. `copy(stage, barrier)` starts its bulk copies, which bring
  // so many bytes.
  template <class Copy>
  __device__ __forceinline__ void fill(Turn turn, Copy copy, unsigned bytes = sizeof(Stage)) {
    wait_until_free(turn);
    filled_[turn.stage].arrive_expect_tx(bytes);
    copy(stages_[turn.stage], filled_[turn.stage]);
  }

  // `store(stage)` stores this lane's share of a stage, for wgmma to read.
  template <class Store>
  __device__ __forceinline__ void fill_by_lanes(Turn turn, Store store) {
    wait_until_free(turn);
    store(stages_[turn.stage]);
    ptx::fence_proxy_async();
    __syncwarp();  // One lane speaks for all.
    if (threadIdx.x % 32 == 0) filled_[turn.stage].arrive();
  }

  __device__ const Stage& first_stage() const { return stages_[0]; }

  __device__ const Stage& wait_for(Turn turn) {
    filled_[turn.stage].wait_for_phase(turn.phase);
    return stages_[turn.stage];
  }

  __device__ void release(Turn turn) {
    ptx::Mbarrier& emptied = emptied_[turn.stage];
    if constexpr (kLanesRead && kPaired) {
      for (unsigned rank = 0; rank < 2; ++rank) emptied.arrive_in_block(rank);
    } else if constexpr (kLanesRead) {
      emptied.arrive();
    } else {
      __syncwarp();  // The whole warp has finished with the stage, so one lane can speak for all.
      if (kPaired && threadIdx.x % 32 < 2) emptied.arrive_in_block(threadIdx.x % 32);
      if (!kPaired && threadIdx.x % 32 == 0) emptied.arrive();
    }
  }

 private:
  // A new barrier counts the phase before its first as over, so the first lap does not wait.
  __device__ void wait_until_free(Turn turn) {
    emptied_[turn.stage].wait_for_phase(turn.phase ^ 1);
  }

  Stage stages_[kStages];
  ptx::Mbarrier filled_[kStages], emptied_[kStages];
};

}  // namespace course::hopper
