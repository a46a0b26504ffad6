#pragma once

// This file has the totals that the replay collects for a sample of a launch's blocks.

#include <map>
#include <optional>
#include <vector>

#include "common/simulator/gpus/units.hpp"
#include "common/simulator/sass/listeners.hpp"

namespace course::sim {

// An ArrayTraffic counts the sample's loads from one array, or its stores to that array, in bytes.
struct ArrayTraffic {
  double asked = 0;     // The warps asked for this much.
  double fetched = 0;   // This counts whole bursts of DRAM that missed the block's share of L2.
  double by_block = 0;  // This counts each burst only once in a block.
  double by_all = 0;    // This counts each burst only once in the whole sample.
  std::uint64_t low = UINT64_MAX, high = 0;  // The accesses lay between these addresses.
};

struct Sample {
  // The key has the array's number, and is true for stores.
  using ArrayAndDirection = std::pair<std::uint64_t, bool>;

  double blocks = 0;
  std::vector<Usage> work;  // The index is the instruction's.
  std::map<ArrayAndDirection, ArrayTraffic> arrays;
  Delay all_blocks, longest_block;  // These are the sum of the blocks' times, and the longest time.
  double l2_read_bytes = 0, atomic_cycles = 0, flops = 0;
  // Asynchronous copies fetched these bytes. The first counts each burst once in a block, and the
  // second once in the whole sample.
  double copied_by_block = 0, copied_by_all = 0;
  bool cut_short = false;  // A block ran for too long, and was stopped.
  // At this instruction, a loaded value first decided an address or a branch.
  std::optional<sass::InstructionIndex> depends_on_data;
};

}  // namespace course::sim
