#pragma once

// What some of a launch's blocks asked of the GPU.

#include <array>
#include <map>
#include <optional>
#include <unordered_map>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

enum Unit {
  // Counted in warps' instructions. All pass the first.
  kIssue,
  kFloat,
  kLogic,
  kMultiply,  // Of integers and halves.
  kSpecial,
  kDouble,
  kTensor,  // In multiply-adds of FP16.
  // Counted in cycles.
  kShared,
  kL1,
  kL2,
  kWaiting,
  kDram,     // In bytes, before other blocks' help.
  kAtomics,  // In turns.
  kUnits,
};

using Usage = std::array<double, kUnits>;

// A time in which each miss of L1 is taken to go as far as DRAM. Only at the end is it known how
// many of them L2 would have served.
struct Delay {
  double cycles = 0, misses = 0;

  Delay operator+(const Delay& other) const {
    return {cycles + other.cycles, misses + other.misses};
  }
  bool operator<(const Delay& other) const { return cycles < other.cycles; }
};

// The loads from one array, or the stores to it, in bytes.
struct Stream {
  double asked = 0;
  double fetched = 0;  // In whole bursts of DRAM, less what the block's own share of L2 still held.
  double by_block = 0;  // The same, but counting each burst once in a block.
  double by_all = 0;    // And once in the whole sample.
  std::uint64_t low = UINT64_MAX, high = 0;
};

struct Sample {
  using StreamName =
      std::pair<std::uint64_t, bool>;  // The array's number; whether it is stored to.

  double blocks = 0;
  std::unordered_map<Code, Usage> work;
  std::map<StreamName, Stream> streams;
  Delay all_blocks, longest_block;
  double l2_read_bytes = 0, atomic_cycles = 0, flops = 0;
  bool cut_short = false;
  std::optional<Code> depends_on_data;  // Where an address or a branch first did.
};

}  // namespace course::sim
