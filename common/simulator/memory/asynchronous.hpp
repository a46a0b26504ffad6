#pragma once

// This file has what observers learn of the work that the hardware does on the side, and of the
// waits for it.

#include <optional>
#include <vector>

#include "common/simulator/memory/observer.hpp"
#include "common/simulator/memory/swizzle.hpp"

namespace course::sim {

struct AsyncRange : RegionPart {
  Action action;
};

// This is a tile in shared memory that TMA or wgmma reaches through a swizzle.
struct SwizzledTile : RegionPart {
  Swizzle swizzle;
  bool starts_with_pattern;  // This tells whether its first row is the first of the swizzle's
                             // pattern.
  std::uint32_t pattern_shift =
      0;  // A descriptor's base offset moves the pattern by so many bytes.
};

// It may touch its ranges at any time from its start until a thread has waited for it.
struct AsyncOperation {
  enum class Kind : std::uint8_t { kBulkCopy, kAsyncStore, kWgmma };

  Kind kind;
  std::vector<AsyncRange> ranges = {};
  std::vector<SwizzledTile> swizzled_tiles = {};
  std::optional<BarrierId> mbarrier = {};  // Without one, it belongs to its thread's next group.
};

// An mbarrier counts the threads that have yet to arrive, and the bytes that copies have yet to
// deliver. When both counts are 0, its phase completes, and the next one starts.
struct MbarrierState {
  // This is what has happened in the present phase.
  struct Phase {
    std::int64_t arrivals = 0, expected_bytes = 0, delivered_bytes = 0;
    Code arrived_at = 0, expected_at = 0, copied_at = 0;  // These are the latest of each.
  };

  const Region* region = nullptr;
  std::size_t offset = 0;  // It is measured from that region's start.
  Code initialised_at = 0;

  std::uint64_t completed_phases = 0;
  std::int64_t expected_arrivals = 0, pending_arrivals = 0;
  Phase phase = {};

  std::int64_t pending_bytes() const { return phase.expected_bytes - phase.delivered_bytes; }
};

// These are some lanes that cannot go on.
struct Wait {
  enum class Kind : std::uint8_t {
    kBlockBarrier,
    kNamedBarrier,
    kClusterBarrier,
    kMbarrier,
    kWarpgroup,  // They wait for their other warps to commit the same wgmma.
    kRegisters,  // They wait in setmaxnreg.
  };

  Kind kind;
  WarpAt who;
  // These count threads at a named barrier, or registers for each thread.
  std::int64_t has = 0, needs = 0;
  MbarrierState mbarrier = {};
};

struct Deadlock {
  std::vector<Wait> waits;  // They cover all the warps of a cluster that have not finished.
};

}  // namespace course::sim
