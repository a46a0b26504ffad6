#pragma once

// This file wraps Hopper's PTX for moving data: mbarriers, TMA, and clusters of blocks. The names
// follow the PTX manual and CUTLASS, so that you can search for them there. The manual calls a
// block a *CTA*.

#include <cuda.h>

#include <cstdint>

#include "04_column_major/lib/ptx.cuh"

namespace course::ptx {

// wgmma and TMA reach shared memory by another path than a lane's stores do, the *async proxy*.
// This *proxy fence* lets them see what this thread has stored.
__device__ __forceinline__ void fence_proxy_async() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// An *mbarrier* lies in shared memory, and arriving at it is separate from waiting for it. A
// *phase* completes when enough threads have arrived, and TMA has delivered all the bytes that they
// said to expect. The bytes that are still missing are its *transaction count*, or tx-count.
class Mbarrier {
 public:
  // The caller must follow this with fence_proxy_async() and __syncthreads().
  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals));
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
  }
  // Arrives at the mbarrier that has this one's address in the cluster's block `rank`.
  __device__ void arrive_remote(unsigned rank) {
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
        "  mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(address()),
        "r"(rank)
        : "memory");
  }
  // Arrives, and adds to the bytes that this phase waits for.
  __device__ void arrive_expect_tx(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }
  // Waits until this phase has completed. The first is phase 0. An mbarrier remembers only the
  // *parity* of its phase, odd or even, so a thread must never fall two phases behind.
  __device__ void wait_parity(unsigned phase) {
    asm volatile(
        "{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
        "  @!over bra again; }" ::"r"(address()),
        "r"(phase % 2)
        : "memory");
  }
  __device__ unsigned address() const { return shared_address(&state_); }

 private:
  std::uint64_t state_;
};

// A *multicast* reads once, and delivers to the same place and barrier in both blocks of a cluster.
inline constexpr std::uint16_t kMulticastMask = 0b11;

// In a *bulk copy*, the Tensor Memory Accelerator (TMA) copies a whole object, and subtracts its
// bytes from the mbarrier's transaction count.
template <class T>
__device__ __forceinline__ void bulk_copy(T& shared, const T& global, Mbarrier& barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared_address(&shared)),
      "l"(&global), "n"(sizeof(T)), "r"(barrier.address())
      : "memory");
}

template <class T>
__device__ __forceinline__ void bulk_copy_multicast(T& shared, const T& global, Mbarrier& barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1], %2, [%3], %4;" ::"r"(shared_address(&shared)),
      "l"(&global), "n"(sizeof(T)), "r"(barrier.address()), "h"(kMulticastMask)
      : "memory");
}

// These say where a *box*, which is a rectangle of a matrix, starts. See tensor_map.hpp.
struct TensorCoords {
  int row, byte;
  int inner = 0, outer = 0;  // These choose the matrix of a batch.
};

// A *tensor copy* does the same for a box of a matrix.
__device__ __forceinline__ void tma_load(void* shared, const CUtensorMap& map,
                                         const TensorCoords& at, Mbarrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3, %4, %5}], [%6];" ::"r"(shared_address(shared)),
      "l"(&map), "r"(at.byte), "r"(at.row), "r"(at.inner), "r"(at.outer), "r"(barrier.address())
      : "memory");
}

__device__ __forceinline__ void tma_load_multicast(void* shared, const CUtensorMap& map,
                                                   const TensorCoords& at, Mbarrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(shared_address(shared)),
      "l"(&map), "r"(at.byte), "r"(at.row), "r"(at.inner), "r"(at.outer), "r"(barrier.address()),
      "h"(kMulticastMask)
      : "memory");
}

// A store goes the other way, and is committed as one *bulk async-group*. TMA leaves out what lies
// beyond the matrix's edges.
__device__ __forceinline__ void tma_store(const CUtensorMap& map, const TensorCoords& at,
                                          const void* shared) {
  asm volatile(
      "cp.async.bulk.tensor.4d.global.shared::cta.bulk_group [%0, {%1, %2, %3, %4}], [%5];"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(at.byte), "r"(at.row), "r"(at.inner), "r"(at.outer), "r"(shared_address(shared))
      : "memory");
}

// Waits until all of this thread's stores but the latest kPending have read their shared memory.
template <int kPending>
__device__ __forceinline__ void tma_store_wait() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kPending) : "memory");
}

// TMA would otherwise fetch a map only when the first copy needs it.
__device__ __forceinline__ void prefetch_tensor_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

__device__ __forceinline__ void prefetch_to_l2(const void* global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

// Returns a number that is the same in all of a warp's lanes. After the shuffle, the compiler knows
// that it is, and keeps only one copy of whatever follows from it.
__device__ __forceinline__ int uniform(int number) { return __shfl_sync(~0U, number, 0); }

// Returns true in one lane of the warp. Unlike a test of threadIdx, this tells the compiler that
// there is just one such lane, so TMA's instructions need no loop over the lanes.
__device__ __forceinline__ bool elect_one() {
  unsigned elected = 0;
  asm volatile("{ .reg .pred one; elect.sync _|one, 0xFFFFFFFF; selp.b32 %0, 1, 0, one; }"
               : "=r"(elected));
  return elected;
}

// A block that is launched without a cluster counts as a cluster of one.
__device__ __forceinline__ int cluster_id() { return __clusterIdx().x; }
__device__ __forceinline__ unsigned cluster_size() { return __clusterSizeInBlocks(); }
__device__ __forceinline__ unsigned cluster_rank() { return __clusterRelativeBlockRank(); }

// This is __syncthreads() for every thread of the cluster.
__device__ __forceinline__ void cluster_sync() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// A *named barrier* is __syncthreads() for only kThreads of the block, in whole warps.
template <int kThreads>
__device__ __forceinline__ void named_barrier_sync() {
  asm volatile("bar.sync 1, %0;" ::"n"(kThreads) : "memory");
}

// This is the opposite of ldmatrix: it stores four matrices, each of 8 rows of 16 bytes.
__device__ __forceinline__ void stmatrix(uint4& row, const unsigned (&words)[4]) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                   shared_address(&row)),
               "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
               : "memory");
}

// Waits until the earlier kernels of the stream have ended (see launch.cuh). Then launch_dependents
// lets the next kernel start early in its turn.
__device__ __forceinline__ void griddepcontrol_wait() {
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
}

}  // namespace course::ptx
