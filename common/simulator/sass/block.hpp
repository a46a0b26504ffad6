#pragma once

// This file has the state that the replay keeps for each block of a cluster. In a launch without
// clusters, each cluster has one block.

#include <vector_types.h>

#include <map>

#include "common/simulator/gpus/tensor_cores.hpp"
#include "common/simulator/sass/barriers.hpp"

namespace course::sim::sass {

// A block's rank is its number within its cluster. The top byte of an address in shared memory is
// the rank of the block that owns the address.
inline constexpr int kRankShift = 24;
inline constexpr std::uint32_t kOffsetInBlock = (1U << kRankShift) - 1;

// The replay keeps these times beside each mbarrier, whose own bits do not say when things
// happened.
struct MbarrierTimes {
  Arrival latest_arrival, end_of_phase;
};

struct Block {
  uint3 index{};
  std::vector<Warp> warps;
  Barriers barriers;

  std::vector<std::uint8_t> shared, local;
  // For each word of shared memory, this says whether its value came from the program's arrays. A
  // computed index, for example, did not.
  std::vector<std::uint8_t> is_data;
  std::map<std::uint32_t, MbarrierTimes> mbarrier_times;  // The key is the mbarrier's offset.

  // These units work while the warps go on. Each time says when the unit will have finished its
  // queue.
  std::array<Delay, kTensorCoresInSm> tensor_cores_free;
  Delay tma_free, stores_free;

  void wake_warps() {
    for (Warp& warp : warps) warp.paths.wake();
  }
};

}  // namespace course::sim::sass
