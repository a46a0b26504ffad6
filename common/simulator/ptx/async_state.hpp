#pragma once

// This file has what the hardware is doing on the side for one block. An operation completes only
// when a thread waits for it, so a thread that does not wait sees the old bytes.

#include <deque>
#include <functional>
#include <map>

#include "common/simulator/memory/asynchronous.hpp"

namespace course::sim::ptx {

struct Mbarrier : MbarrierState {
  // When it completes, it counts its bytes at the mbarrier. One without bytes arrives there
  // instead.
  struct Transfer {
    WarpAt who;
    std::uint32_t bytes;
    std::function<void()> complete;
  };

  BarrierId id = {};
  std::deque<Transfer> transfers = {};  // These are under way, and the oldest is first.
};

struct AsyncState {
  // This is a bulk copy from shared to global memory.
  struct BulkStore {
    int lane;
    std::uint32_t group;  // That lane had committed this many groups before.
    std::function<void()> complete;
  };

  struct OfWarp {
    std::vector<BulkStore> bulk_stores;
    Lanes<std::uint32_t> committed_bulk_groups{};

    // These count groups of wgmma. The accumulators of all but the finished ones are in use.
    std::uint32_t committed_wgmma_groups = 0, finished_wgmma_groups = 0;
    bool has_wgmma_fence = false;

    int registers = 0;  // Each thread has this many, if setmaxnreg has changed it.
  };

  std::map<std::uint32_t, Mbarrier> mbarriers;  // They are indexed by their offsets.
  std::vector<OfWarp> warps;
  int free_registers = 0;  // Warps have given up this many for each lane.

  std::vector<Wait> waits;  // These have failed in the present round.
};

}  // namespace course::sim::ptx
