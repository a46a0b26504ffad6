#pragma once

// Hopper's PTX for moving data: barriers that count bytes, TMA, and clusters of blocks.

#include <cuda.h>

#include <cstdint>

#include "04_column_major/lib/ptx.cuh"

namespace course::ptx {

// wgmma and TMA reach shared memory by another path than a lane's stores do, the *async proxy*.
// This fence lets them see what this thread has stored.
__device__ __forceinline__ void fence_proxy_async() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// A barrier in shared memory, at which arriving and waiting are separate. A *phase* ends when
// enough threads have arrived, and TMA has delivered all the bytes that they said to expect.
class Mbarrier {
 public:
  // After this come fence_proxy_async() and __syncthreads().
  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals));
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
  }
  // At the barrier that has this one's address in another block of the cluster, or in this one.
  __device__ void arrive_in_block(unsigned rank) {
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
        "  mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(address()),
        "r"(rank)
        : "memory");
  }
  __device__ void arrive_expect_tx(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }
  // Waits for the end of this phase. The first is phase 0, and the barrier tells only odd from
  // even.
  __device__ void wait_for_phase(unsigned phase) {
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
inline constexpr std::uint16_t kBothBlocks = 0b11;

// Has the Tensor Memory Accelerator, TMA, copy a whole object, and count its bytes at the barrier.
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
      "l"(&global), "n"(sizeof(T)), "r"(barrier.address()), "h"(kBothBlocks)
      : "memory");
}

// Where a box starts, in the matrices that a tensor map describes. See tensor_map.hpp.
struct Corner {
  int row, byte;
  int inner = 0, outer = 0;  // Which matrix of a batch.
};

// The same copies, for a box of a matrix.
__device__ __forceinline__ void tma_load(void* shared, const CUtensorMap& map, const Corner& at,
                                         Mbarrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3, %4, %5}], [%6];" ::"r"(shared_address(shared)),
      "l"(&map), "r"(at.byte), "r"(at.row), "r"(at.inner), "r"(at.outer), "r"(barrier.address())
      : "memory");
}

__device__ __forceinline__ void tma_load_multicast(void* shared, const CUtensorMap& map,
                                                   const Corner& at, Mbarrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(shared_address(shared)),
      "l"(&map), "r"(at.byte), "r"(at.row), "r"(at.inner), "r"(at.outer), "r"(barrier.address()),
      "h"(kBothBlocks)
      : "memory");
}

// The other way, as one bulk group. TMA leaves out what lies beyond the matrix's edges.
__device__ __forceinline__ void tma_store(const CUtensorMap& map, const Corner& at,
                                          const void* shared) {
  asm volatile(
      "cp.async.bulk.tensor.4d.global.shared::cta.bulk_group [%0, {%1, %2, %3, %4}], [%5];"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(at.byte), "r"(at.row), "r"(at.inner), "r"(at.outer), "r"(shared_address(shared))
      : "memory");
}

// Waits until all of this thread's stores but the latest kRunning have read their shared memory.
template <int kRunning>
__device__ __forceinline__ void tma_store_wait() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kRunning) : "memory");
}

// TMA would otherwise fetch a map only when the first copy needs it.
__device__ __forceinline__ void prefetch_tensor_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// For a number on which a warp's lanes agree. After a shuffle the compiler knows that they do, and
// keeps one copy of whatever follows from it.
__device__ __forceinline__ int uniform(int number) { return __shfl_sync(~0U, number, 0); }

// True in one lane of the warp. Unlike a test of threadIdx, it tells the compiler that there is
// just one, and TMA's instructions then need no loop over the lanes.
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

// __syncthreads(), for every thread of the cluster.
__device__ __forceinline__ void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// __syncthreads(), for only so many threads of the block, in whole warps: a *named barrier*.
template <int kThreads>
__device__ __forceinline__ void sync_some_warps() {
  asm volatile("bar.sync 1, %0;" ::"n"(kThreads) : "memory");
}

// For programmatic dependent launch, which launch.cuh explains. Once the earlier kernels have
// ended, this one lets the next start in its turn.
__device__ __forceinline__ void wait_for_earlier_kernels() {
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
}

}  // namespace course::ptx
