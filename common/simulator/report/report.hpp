#pragma once

// What the simulator has to say about a run. Plain data, so that the `gpu` build can include it.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/simulator/report/gpus.hpp"

namespace course::sim {

inline constexpr int kLanes = 32;
inline constexpr int kSectorBytes = 32;
inline constexpr int kLineBytes = 128;
inline constexpr int kBanks = 32;
inline constexpr int kBankBytes = 4;

struct SourceLine {
  std::string file;
  int line = 0;
  auto operator<=>(const SourceLine&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Counters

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

// All that one line of source did to one array in one direction.
struct LineCounters {
  SourceLine where;
  std::string array;
  Cost cost;
  Request example;  // The first of its requests with the most lanes.
};

// How often warps ran the instructions of one line or, without the compiler, its statements.
struct LineSteps {
  SourceLine where;
  std::uint64_t steps = 0;
  std::uint64_t lanes = 0;  // That took part, summed over the steps.

  double divergence() const {
    return steps ? 1 - static_cast<double>(lanes) / (kLanes * steps) : 0;
  }
};

// Estimates

enum class Limiter : std::uint8_t {
  kDram,
  kL2,
  kL1,
  kShared,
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
};

struct LineShare {
  SourceLine where;
  double share;  // Of the time.
};

struct Estimate {
  const Gpu* gpu = nullptr;
  double ms = 0;
  bool is_least = false;           // The sample was cut short, so it would take longer.
  std::vector<Floor> floors = {};  // The highest first.
  std::vector<LineShare> lines = {};
  std::string reason = {}, advice = {};
  std::vector<std::string> doubts = {};
  double flops = 0, dram_bytes = 0;
};

struct CodeLine {
  std::string text;  // "@P0 LDG.E R2, desc[UR4][R2.64]"
  SourceLine where;
  std::uint64_t low_bits = 0, high_bits = 0;  // A machine instruction's encoding.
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
  std::string not_compiled = {};                             // Or else why they are not.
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
};

// Findings

enum class Fault : std::uint8_t {
  kOutOfBounds,
  kMisaligned,
  kSharedRace,
  kGlobalRace,
  kUninitialised,
  kSkippedBarrier,
  kEarlyReturn,  // A warning.
  kMissingWait,
  kHostPointer,
  kDevicePointer,
  kUseAfterFree,
  kIllegalLaunch,
  kBadCall,
  kEndlessLoop,
  kCrash,
  kBadShuffle,
  kDubious,  // A warning: it runs, but hardly as was meant.
};

struct Note {
  SourceLine where;
  std::string text;
};

struct Finding {
  Fault fault;
  std::string title;
  std::vector<Note> notes;
  std::string hint;
  std::string kernel = {};  // Empty for a finding in host code.
  std::uint64_t count = 1;
  bool provisional = false;  // Another finding at the same lines may explain it better.

  bool is_error() const { return fault != Fault::kEarlyReturn && fault != Fault::kDubious; }
};

struct Report {
  std::vector<LaunchCounters> launches;
  std::vector<Finding> findings;
  std::uint64_t host_cache_misses = 0;  // If the recording models that cache.
  std::uint64_t tensor_multiply_adds = 0;
  std::uint64_t full_dp4as = 0;  // Those in which at most one of the four products is 0.
  bool is_partial = false;       // Some blocks were left out, so the results mean nothing.

  bool has_errors() const;
  double estimated_ms() const;  // Of all launches.
};

// The same with the counters of the source, whatever the compiler made of it.
Report as_written(Report report);
LineSteps all_steps(const LaunchCounters& launch);

Cost total(const LaunchCounters& launch, Operation operation);
Cost total(const Report& report, Operation operation);

// The traffic to and from global memory, in whole sectors. Takes a launch or a report.
template <class Counted>
double bytes_moved(const Counted& counted) {
  return kSectorBytes * static_cast<double>(total(counted, Operation::kGlobalLoad).transactions +
                                            total(counted, Operation::kGlobalStore).transactions);
}

}  // namespace course::sim
