#pragma once

// This file lists the units of a GPU that an instruction keeps busy. The estimate adds up the work
// of each unit in a Usage.

#include <array>

namespace course::sim {

enum Unit {
  // The first group is counted in instructions of whole warps. Every instruction counts in kIssue.
  kIssue,
  kFloat,
  kLogic,     // This unit compares, shifts, and adds integers.
  kMultiply,  // This unit multiplies integers, and works on 16-bit floats.
  kSpecial,   // The special function unit takes roots and exponentials, and converts numbers.
  kDouble,
  kHalves,             // This is the part of kMultiply that works on 16-bit floats.
  kDoubleConversions,  // This is the part of kSpecial that converts to or from doubles.
  kIntegerDivisions,   // These divide by values that the compiler does not know.
  // The second group is counted in cycles.
  kTensor,  // These are cycles of one tensor core.
  kShared,
  kL1,
  kConstantCache,
  kL2,
  kWaiting,  // Warps wait this long for the instruction's result.
  // These three are the parts of kTensor, kShared and kL2 that wgmma, TMA and cp.async do while the
  // warps go on.
  kQueuedTensor,
  kQueuedShared,
  kQueuedL2,
  kQueuedL2Link,  // kQueuedL2 would be this if only the SM's link to L2 limited it.
  kLocalL1,       // These two are the parts of kL1 and kL2 that local memory causes.
  kLocalL2,
  kStoresToL2,     // This is the part of kL2 that stores cause.
  kConstantTurns,  // This part of kConstantCache comes from lanes with different addresses.
  kDram,           // This is counted in bytes, as if no other block had fetched them.
  kAtomics,        // This is counted in the turns that atomics take at a sector.
  kUnits,          // This is the number of units.
};

using Usage = std::array<double, kUnits>;

// A Delay is a time that assumes that every miss in L1 goes as far as DRAM. The misses are counted
// too. Only at the end is it known how many of them L2 would serve, and then the time is corrected.
struct Delay {
  double cycles = 0, misses = 0;

  Delay operator+(const Delay& other) const {
    return {cycles + other.cycles, misses + other.misses};
  }
  bool operator<(const Delay& other) const { return cycles < other.cycles; }
};

}  // namespace course::sim
