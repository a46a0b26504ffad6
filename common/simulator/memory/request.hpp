#pragma once

// A warp's requests to memory, as a profiler counts them.

#include <cstdint>

#include "common/simulator/memory/access.hpp"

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

constexpr Operation operation_of(Action action, bool is_shared) {
  if (action == Action::kRead) return is_shared ? Operation::kSharedLoad : Operation::kGlobalLoad;
  if (action == Action::kAtomic)
    return is_shared ? Operation::kSharedAtomic : Operation::kGlobalAtomic;
  return is_shared ? Operation::kSharedStore : Operation::kGlobalStore;
}

// A request has addresses of its own, which are the same in every run: an array's number, and then
// an offset into that array.
inline constexpr int kOffsetBits = 36;
constexpr std::uint64_t start_of_array(std::uint64_t number) { return number << kOffsetBits; }
constexpr std::uint64_t array_at(std::uint64_t address) { return address >> kOffsetBits; }

// A request is one memory instruction, as one warp executes it.
struct Request {
  Operation operation = Operation::kGlobalLoad;
  int width = 0;   // Each lane moves this many bytes.
  Mask lanes = 0;  // These lanes take part.
  Lanes<std::uint64_t> addresses{};

  bool has(int lane) const { return lanes >> lane & 1; }
  std::uint64_t first_address() const { return addresses[first_lane(lanes)]; }
};

// Atomics at one address take turns: their transactions are all the turns, of which the first is
// needed.
struct Cost {
  std::uint64_t requests = 0;
  // These are sectors of global memory, or wavefronts of shared memory.
  std::uint64_t transactions = 0;
  std::uint64_t needed = 0;  // These are distinct bytes asked for, or wavefronts without conflicts.
  std::uint64_t words = 0;  // In shared memory, it would take this many requests at 4 bytes a lane.

  Cost& operator+=(const Cost& other);
  double efficiency() const;       // In global memory, this share of the bytes moved was asked for.
  double conflict_degree() const;  // In shared memory, 1 means no bank conflicts.
};

}  // namespace course::sim
