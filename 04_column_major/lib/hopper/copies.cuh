#pragma once

// Hopper's PTX for moving data: barriers that count bytes, TMA, and clusters of blocks.

#include <cuda.h>

#include <cstdint>

#include "04_column_major/lib/ptx.cuh"

namespace course::ptx {

// They reach shared memory by another path than a lane's stores do.
__device__ __forceinline__ void show_stores_to_wgmma_and_tma() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// A barrier in shared memory, at which arriving and waiting are separate. A round ends when enough
// threads, and all the bytes that were announced, have arrived.
class Barrier {
 public:
  // The block must meet at __syncthreads() after this.
  __device__ void start(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals));
    show_stores_to_wgmma_and_tma();
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
  }
  // At this barrier's twin in one block of the cluster.
  __device__ void arrive_in_block(unsigned rank) {
    asm volatile(
        "{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1;"
        "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(address()),
        "r"(rank)
        : "memory");
  }
  __device__ void arrive_and_announce(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }
  __device__ void wait_for_end_of(int round) {
    asm volatile(
        "{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;"
        "  @!over bra again; }" ::"r"(address()),
        "r"(round % 2)
        : "memory");
  }
  __device__ unsigned address() const { return shared_address(&state_); }

 private:
  std::uint64_t state_;
};

// Has the Tensor Memory Accelerator, TMA, copy a whole object, and count its bytes at the barrier.
template <class T>
__device__ __forceinline__ void bulk_copy(T& shared, const T& global, Barrier& barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared_address(&shared)),
      "l"(&global), "n"(sizeof(T)), "r"(barrier.address())
      : "memory");
}

// The same for the box of a matrix that starts at this byte of this row. See tensor_map.hpp.
__device__ __forceinline__ void copy_box(void* shared, const CUtensorMap& matrix, int row, int byte,
                                         Barrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(shared)),
      "l"(&matrix), "r"(byte), "r"(row), "r"(barrier.address())
      : "memory");
}

// These two read once, and deliver to the same place and barrier in both blocks of a cluster.
inline constexpr std::uint16_t kBothBlocks = 0b11;

template <class T>
__device__ __forceinline__ void bulk_copy_to_both(T& shared, const T& global, Barrier& barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1], %2, [%3], %4;" ::"r"(shared_address(&shared)),
      "l"(&global), "n"(sizeof(T)), "r"(barrier.address()), "h"(kBothBlocks)
      : "memory");
}

__device__ __forceinline__ void copy_box_to_both(void* shared, const CUtensorMap& matrix, int row,
                                                 int byte, Barrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(shared)),
      "l"(&matrix), "r"(byte), "r"(row), "r"(barrier.address()), "h"(kBothBlocks)
      : "memory");
}

// __syncthreads(), for every thread of the cluster.
__device__ __forceinline__ void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

}  // namespace course::ptx
