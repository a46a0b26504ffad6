#pragma once

#include "common/simulator/memory/code.hpp"
#include "common/simulator/memory/lanes.hpp"

namespace course::sim {

// This stands in place of the rank of a block that owns shared memory.
inline constexpr int kOwnBlock = -1;

// Several blocks may be under way together, as on a GPU. Each has a slot until its cluster ends.
struct BlockId {
  std::uint64_t number;
  unsigned slot;
  unsigned rank = 0;  // This is its number in its cluster, whose blocks have neighbouring slots.

  unsigned slot_of(int owner) const { return owner == kOwnBlock ? slot : slot - rank + owner; }
};

// Some lanes of a warp, at a place in the code.
struct WarpAt {
  BlockId block;
  unsigned warp;
  Mask lanes;
  Code code;

  unsigned thread(int lane) const { return warp * kLanes + lane; }
  unsigned first_thread() const { return thread(first_lane(lanes)); }
};

}  // namespace course::sim
