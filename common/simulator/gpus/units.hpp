#pragma once

// The parts of a GPU that an instruction keeps busy, and how long it waits for them.

#include <array>

namespace course::sim {

enum Unit {
  // Counted in warps' instructions. All pass the first.
  kIssue,
  kFloat,
  kLogic,
  kMultiply,  // Of integers and halves.
  kSpecial,
  kDouble,
  kHalves,             // The part of kMultiply that works on halves.
  kDoubleConversions,  // The part of kSpecial that converts to or from doubles.
  kIntegerDivisions,   // By values that the compiler does not know. Each takes many instructions.
  // Counted in cycles.
  kTensor,  // Of one tensor core.
  kShared,
  kL1,
  kConstantCache,
  kL2,
  kWaiting,
  // The parts of kTensor, kShared and kL2 that wgmma, TMA and cp.async do while the warps go on.
  kQueuedTensor,
  kQueuedShared,
  kQueuedL2,
  kQueuedL2Link,  // What the last would be if only the SM's link to L2 limited it.
  kLocalL1,       // The parts of kL1 and kL2 that spills and arrays in local memory cause.
  kLocalL2,
  kStoresToL2,     // The part of kL2 that stores cause.
  kConstantTurns,  // The part of kConstantCache that comes of lanes which disagree.
  kDram,           // In bytes, before other blocks' help.
  kAtomics,        // In turns.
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

}  // namespace course::sim
