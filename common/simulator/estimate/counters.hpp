#pragma once

// What a launch asked of the GPU, and how long that would take.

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

// All that one line of source did to one array in one direction.
struct LineCounters {
  SourceLine where;
  std::string array;
  Cost cost;
  Request example;  // The first of its requests with the most lanes.
  CallStack called_from = {};
};

// How often warps ran the instructions of one line.
struct LineSteps {
  SourceLine where;
  std::uint64_t steps = 0;
  std::uint64_t lanes = 0;  // That took part, summed over the steps.
  CallStack called_from = {};

  double divergence() const {
    return steps ? 1 - static_cast<double>(lanes) / (kLanes * steps) : 0;
  }
};

enum class Limiter : std::uint8_t {
  kDram,
  kL2,
  kL1,
  kShared,
  kConstants,
  kInstructions,
  kSlowMaths,
  kTensorCores,
  kAtomics,
  kLatency,
  kBlocks,
  kLaunch,
};

// The time that a launch would take if only one thing held it back.
struct Floor {
  Limiter limiter;
  double ms;
  SourceLine where = {};  // The line that asks most of it.
  CallStack called_from = {};
};

struct LineShare {
  SourceLine where;
  double share;  // Of the time.
};

// Something to try, and what the launch would take after it.
struct Remedy {
  std::string advice;
  double ms;
};

struct Estimate {
  const Gpu* gpu = nullptr;
  double ms = 0;
  bool is_least = false;           // The sample was cut short, so it would take longer.
  std::vector<Floor> floors = {};  // The highest first.
  std::vector<LineShare> lines = {};
  // The advice is the best remedy, or else one that has no time. It is empty for a kernel that the
  // reader may not change.
  std::string reason = {}, advice = {};
  std::vector<std::string> doubts = {};
  double flops = 0, dram_bytes = 0;
  std::vector<Remedy> remedies = {};  // The best first.
  double cold_ms = 0;            // If earlier launches had left nothing in L2, as under a profiler.
  bool depends_on_data = false;  // Whether an address or a branch comes from what was loaded.
};

struct LaunchCounters {
  std::string kernel;
  std::vector<LineCounters> lines;  // Of the compiled code, if that could be followed.
  std::uint64_t outputs = 0;        // Distinct elements of global memory written. 0 if unknown.
  std::uint64_t blocks = 0;
  std::uint64_t accesses = 0;       // To global memory.
  std::uint64_t most_accesses = 0;  // By any one thread.

  std::vector<LineSteps> steps = {};
  std::uint64_t atomics_in_a_row = 0;  // On the busiest address of global memory. 0 if unknown.
  std::optional<std::vector<LineCounters>> as_written = {};  // If `lines` are the compiled code's.
  std::string not_replayed = {};                             // Or else why they are not.
  bool is_sampled = false;  // If so, the counters are scaled up from some of the blocks.
  std::optional<std::uint64_t> traced_blocks = {};  // In which bugs were looked for, unless in all.

  std::string shape = {};  // "<<<(64,64), 256>>>"
  Resources resources = {};
  Occupancy occupancy = {};
  std::shared_ptr<const std::vector<CodeLine>> code = {};
  std::optional<Estimate> estimate = {};

  unsigned block_threads = 0;
  // By single threads. The second counts those made while the thread has a copy under way.
  std::uint64_t shared_reads = 0, shared_reads_beside_copies = 0;

  // What TMA moves from and to global memory. As in a profiler, it is no part of `lines`.
  std::uint64_t bulk_requests = 0, bulk_load_bytes = 0, bulk_store_bytes = 0;
};

LineSteps all_steps(const LaunchCounters& launch);
Cost total(const LaunchCounters& launch, Operation operation);
Cost total_by_tma(const LaunchCounters& launch);  // Its loads and stores together.

// The line at which most lanes stand idle. Null if hardly any do.
const LineSteps* most_divergent(const LaunchCounters& launch);

}  // namespace course::sim
