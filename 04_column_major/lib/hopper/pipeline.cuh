#pragma once

// A *stage* is a buffer in shared memory, and a Pipeline is a ring of stages. A *producer* fills
// the stages in turn, by TMA or with its own stores. Meanwhile the *consumers* use those that are
// full.
//
// Each stage has two mbarriers. Consumers wait at `full`, and producers wait at `empty`. The
// members are named after those of CUTLASS's pipelines.
//
//   kPaired      The two blocks of a cluster fill each other's stages. A stage is then free only
//                when both blocks have released it.
//   kLanesRead   Every lane of a consumer releases a stage for itself. Without this, one lane does
//                so for its warp.

#include "04_column_major/lib/hopper/launch.cuh"

namespace course::hopper {

template <class Stage, int kStages, bool kPaired = false, bool kLanesRead = true>
class Pipeline {
 public:
  // A State is a position in the ring. It is made from the number of stages that came before, and
  // that count runs on from one tile to the next.
  struct State {
    __device__ State(unsigned count = 0) : stage(count % kStages), phase(count / kStages % 2) {}

    // This steps on without a division, which would take too long in a short loop.
    __device__ State next() const {
      State state;
      state.stage = stage == kStages - 1 ? 0 : stage + 1;
      state.phase = stage == kStages - 1 ? phase ^ 1 : phase;
      return state;
    }

    unsigned stage, phase;
  };

  // Every thread of the block calls this first.
  __device__ void init(int using_warps, int filling_warps = 1) {
    if (threadIdx.x == 0) {
      for (ptx::Mbarrier& barrier : full_) barrier.init(filling_warps);
      for (ptx::Mbarrier& barrier : empty_)
        barrier.init(using_warps * (kLanesRead ? 32 : 1) * (kPaired ? 2 : 1));
      ptx::fence_proxy_async();
    }
    // Nobody may use a barrier before it has been initialised.
    kPaired ? ptx::cluster_sync() : __syncthreads();
  }

  // Every thread calls this last. A block's barriers must last while the other may arrive at them.
  __device__ void finish() const {
    if (kPaired) ptx::cluster_sync();
  }

  // One thread of each filling warp calls this. `copy(stage, barrier)` must start bulk copies that
  // bring `bytes` in all.
  template <class Copy>
  __device__ __forceinline__ void fill(State state, Copy copy, unsigned bytes = sizeof(Stage)) {
    producer_acquire(state);
    full_[state.stage].arrive_expect_tx(bytes);
    copy(stages_[state.stage], full_[state.stage]);
  }

  // Every lane of each filling warp calls this. `store(stage)` must store the lane's part of the
  // stage, which wgmma will read.
  template <class Store>
  __device__ __forceinline__ void fill_by_lanes(State state, Store store) {
    producer_acquire(state);
    store(stages_[state.stage]);
    ptx::fence_proxy_async();
    __syncwarp();  // Every lane has stored its part, so one lane can arrive for all.
    if (threadIdx.x % 32 == 0) full_[state.stage].arrive();
  }

  __device__ const Stage& first_stage() const { return stages_[0]; }

  __device__ Stage& consumer_wait(State state) {
    full_[state.stage].wait_parity(state.phase);
    return stages_[state.stage];
  }

  __device__ void consumer_release(State state) {
    ptx::Mbarrier& empty = empty_[state.stage];
    if constexpr (kLanesRead && kPaired) {
      for (unsigned rank = 0; rank < 2; ++rank) empty.arrive_remote(rank);
    } else if constexpr (kLanesRead) {
      empty.arrive();
    } else {
      __syncwarp();  // Every lane has finished with the stage, so one lane can arrive for all.
      if (kPaired && threadIdx.x % 32 < 2) empty.arrive_remote(threadIdx.x % 32);
      if (!kPaired && threadIdx.x % 32 == 0) empty.arrive();
    }
  }

 private:
  // A new barrier counts the phase before its first as over, so the first lap does not wait.
  __device__ void producer_acquire(State state) {
    empty_[state.stage].wait_parity(state.phase ^ 1);
  }

  Stage stages_[kStages];
  ptx::Mbarrier full_[kStages], empty_[kStages];
};

}  // namespace course::hopper
