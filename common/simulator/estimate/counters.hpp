#pragma once

// This file has the data that the simulator gives for one launch. The counters say what the launch
// asks of the GPU, and the estimate says how long that would take.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/simulator/compiler/source_line.hpp"
#include "common/simulator/gpus/gpus.hpp"
#include "common/simulator/memory/request.hpp"

namespace course::sim {

// A cost is charged to the innermost of the user's lines. If that is in a helper, `called_from` has
// the calls through which most of the cost came.

// A LineCounters has the requests of one kind that one source line made to one array.
struct LineCounters {
  SourceLine where;
  std::string array;
  Cost cost;
  Request example;  // This is the first of the requests with the most active lanes.
  CallStack called_from = {};
};

// A LineSteps says how often warps ran the instructions of one line. A step is one instruction of
// one warp.
struct LineSteps {
  SourceLine where;
  std::uint64_t steps = 0;
  std::uint64_t lanes = 0;  // This is the number of active lanes, summed over the steps.
  CallStack called_from = {};

  // The result is the share of the lanes that were idle.
  double divergence() const {
    return steps ? 1 - static_cast<double>(lanes) / (kLanes * steps) : 0;
  }
};

// A Limiter is something that can hold a launch back.
enum class Limiter : std::uint8_t {
  kDram,
  kL2,
  kL1,
  kShared,
  kConstants,
  kInstructions,
  kSlowMaths,  // This stands for special functions and doubles.
  kTensorCores,
  kAtomics,
  kLatency,  // Warps wait, and too few other warps can fill the gap.
  kBlocks,   // The GPU can start blocks only so fast.
  kLaunch,   // Every launch has a fixed cost.
};

// A floor is the time that a launch would take if only one limiter held it back.
struct Floor {
  Limiter limiter;
  double ms;
  SourceLine where = {};  // This line adds most to the floor.
  CallStack called_from = {};
};

struct LineShare {
  SourceLine where;
  double share;  // The line causes this share of the time.
};

// A Remedy is something to try, with the time that the estimate gives after it.
struct Remedy {
  std::string advice;
  double ms;
};

struct Estimate {
  const Gpu* gpu = nullptr;
  double ms = 0;
  bool is_lower_bound =
      false;  // If this is set, a block was cut short, and the real time is longer.
  std::vector<Floor> floors = {};  // The highest floor comes first.
  std::vector<LineShare> lines = {};
  // `reason` explains the highest floor. `advice` is the best remedy, or else a suggestion that has
  // no time. It is empty for a kernel that the reader may not change.
  std::string reason = {}, advice = {};
  std::vector<std::string> doubts = {};  // Each text is a reason to trust the time less.
  double flops = 0, dram_bytes = 0;
  std::vector<Remedy> remedies = {};  // The best remedy comes first.
  double cold_ms = 0;  // This is the time with an empty L2, which is how a profiler measures.
  bool depends_on_data = false;  // This is true if loaded values decide an address or a branch.
};

// LaunchCounters has all that the report knows about one launch.
struct LaunchCounters {
  std::string kernel;
  std::vector<LineCounters> lines;  // These come from the machine code, if it could be replayed.
  std::uint64_t outputs = 0;  // This many distinct global elements were written. 0 means unknown.
  std::uint64_t blocks = 0;
  std::uint64_t accesses = 0;  // All threads together made this many accesses to global memory.
  std::uint64_t most_accesses = 0;  // The busiest thread made this many.

  std::vector<LineSteps> steps = {};
  // The busiest address of global memory gets this many atomics. 0 means unknown.
  std::uint64_t atomics_in_a_row = 0;
  // If `lines` come from the machine code, these may give the counts from the debug PTX too.
  std::optional<std::vector<LineCounters>> as_written = {};
  std::string not_replayed = {};  // If the machine code could not be replayed, this says why.
  bool is_sampled = false;  // If this is set, the counters are scaled up from some of the blocks.
  // This many blocks were checked for bugs. It is empty if all blocks were.
  std::optional<std::uint64_t> traced_blocks = {};

  std::string shape = {};  // An example is "<<<(64,64), 256>>>".
  Resources resources = {};
  Occupancy occupancy = {};
  std::shared_ptr<const std::vector<CodeLine>> code = {};
  std::optional<Estimate> estimate = {};

  unsigned block_threads = 0;
  // These count reads by single threads. The second counts only the reads that a thread makes while
  // one of its asynchronous copies is under way.
  std::uint64_t shared_reads = 0, shared_reads_beside_copies = 0;

  // These count what TMA moves from and to global memory. As in a profiler, `lines` leave that out.
  std::uint64_t bulk_requests = 0, bulk_load_bytes = 0, bulk_store_bytes = 0;
};

LineSteps all_steps(const LaunchCounters& launch);
Cost total(const LaunchCounters& launch, Operation operation);
Cost total_by_tma(const LaunchCounters& launch);  // The result adds TMA's loads and stores.

// The result is the line at which most lanes are idle. It is null if hardly any lanes are.
const LineSteps* most_divergent(const LaunchCounters& launch);

}  // namespace course::sim
