#pragma once

// In a *warp-specialised* kernel, the warps of a block have different roles. The first warpgroup is
// the *producer*, which brings data into shared memory. Each further warpgroup is a *consumer*,
// which multiplies 64 rows of the tile.

#include "04_column_major/lib/hopper/wgmma.cuh"

namespace course::hopper {

inline constexpr int kProducerWarps = 4;

// kResident blocks share a multiprocessor. A thread of the producer needs kProducerRegisters.
template <int kRows, int kResident, int kProducerRegisters>
class Roles {
 public:
  static constexpr int kConsumerWarps = kRows / 16;
  static constexpr int kThreads = 32 * (kProducerWarps + kConsumerWarps);

  // Every thread calls one of these two first. The producer gives up the registers that it does not
  // need, and the consumers divide them.
  static __device__ __forceinline__ void become_producer() {
    if constexpr (kRegistersAreScarce) ptx::setmaxnreg_dec<kProducerRegisters>();
  }
  static __device__ __forceinline__ void become_consumer() {
    constexpr int kLeft = kAtLaunch * kThreads - kProducerRegisters * 32 * kProducerWarps;
    if constexpr (kRegistersAreScarce) ptx::setmaxnreg_inc<kLeft / (32 * kConsumerWarps) / 8 * 8>();
  }

 private:
  // A multiprocessor has 65,536 registers. A thread gets a multiple of 8, and can use 255 at most.
  static constexpr int kAtLaunch = 65536 / (kThreads * kResident) / 8 * 8;
  static constexpr bool kRegistersAreScarce = kAtLaunch < 256;
};

}  // namespace course::hopper
