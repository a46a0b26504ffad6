#pragma once

// This file declares the Recording, by which a caller chooses what the simulator does with
// launches, and gets the results.

#include <cstdint>
#include <functional>

#include "common/simulator/report/report.hpp"

namespace course::sim {

class Listener;

// While a Recording exists, its report collects the findings and counters of every launch. Without
// a Recording, kernels run with bounds checks alone. Only one may exist at a time.
class Recording {
 public:
  static constexpr std::uint64_t kDefaultLoopLimit = 100'000'000;

  // The mode decides what is done with each launch.
  enum Mode {
    kCheck,         // Every block is checked for bugs.
    kProfile,       // Every block is checked, and is also counted from the machine code.
    kEstimate,      // The time is estimated. A large launch is checked in part, and is not run.
    kOnlyEstimate,  // The time is estimated. The launch is neither checked nor run.
    kRehearse,      // The launch is only compared with the device's limits.
    kReplay,        // The machine code runs in place of the PTX. This mode tests the replay.
    kSpotCheck,     // Every block runs. In a large launch, the slow checks see only a sample.
  };

  struct Options {
    // A block counts as stuck after its threads have made this many loop iterations, or this many
    // accesses.
    std::uint64_t loop_limit = kDefaultLoopLimit, access_limit = UINT64_MAX;
    Mode mode = kCheck;
    const Gpu* gpu = &gpu_named();
    bool times_program = mode == kEstimate;  // If this is set, copies and gaps are estimated too.
    // In kProfile, this also counts the accesses as the source has them, before any optimising.
    bool counts_debug_ptx = false;
    std::function<void(const LaunchCounters&)> after_launch = {};
    // In kSpotCheck, the checks may run this many instructions for each kernel.
    std::uint64_t trace_budget = UINT64_MAX;
    Listener* listener = nullptr;
    InspectionOptions inspection = {};
    bool also_estimates = false;  // With kCheck or kSpotCheck, each launch gets an estimate too.
    // In kOnlyEstimate, this many of the first launches are also run, because later launches need
    // their results.
    std::size_t launches_to_run = 0;
  };

  Recording();
  explicit Recording(Options options);
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // This function gives the report its estimate of the whole program, if the options ask for one.
  void finish();

  static Recording* current() { return current_; }
  std::uint64_t number() const { return number_; }  // Each recording has a new number.

  const Options options;
  Report report;

 private:
  static inline Recording* current_ = nullptr;
  static inline std::uint64_t count_ = 0;
  std::uint64_t number_ = ++count_;
};

}  // namespace course::sim
