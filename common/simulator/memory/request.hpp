#pragma once

// A warp's requests to memory, as a profiler counts them.

#include <array>
#include <cstdint>

#include "common/simulator/gpus/hardware.hpp"

namespace course::sim {

enum class Operation : std::uint8_t {
  kGlobalLoad,
  kGlobalStore,
  kSharedLoad,
  kSharedStore,
  kGlobalAtomic,
  kSharedAtomic,
};

constexpr bool is_global(Operation operation) {
  return operation <= Operation::kGlobalStore || operation == Operation::kGlobalAtomic;
}
constexpr bool is_atomic(Operation operation) { return operation >= Operation::kGlobalAtomic; }

// One memory instruction, as one warp executes it.
struct Request {
  Operation operation = Operation::kGlobalLoad;
  int width = 0;            // Bytes for each lane.
  std::uint32_t lanes = 0;  // Bit i is set if lane i takes part.
  std::array<std::uint64_t, kLanes> addresses{};

  bool has(int lane) const { return lanes >> lane & 1; }
};

// Atomics at one address take turns: their transactions are all the turns, of which the first is
// needed.
struct Cost {
  std::uint64_t requests = 0;
  std::uint64_t transactions = 0;  // Sectors of global memory, or wavefronts of shared memory.
  std::uint64_t needed = 0;        // Distinct bytes asked for, or wavefronts without conflicts.
  std::uint64_t words = 0;         // Shared: the requests that it would take at 4 bytes a lane.

  Cost& operator+=(const Cost& other);
  double efficiency() const;       // Global: the share of the bytes moved that was asked for.
  double conflict_degree() const;  // Shared: 1 means no bank conflicts.
};

}  // namespace course::sim
