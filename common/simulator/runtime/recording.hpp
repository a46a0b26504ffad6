#pragma once

#include <cstdint>
#include <functional>

#include "common/simulator/report/report.hpp"

namespace course::sim {

class Listener;

// While a Recording exists, launches are checked and what they reveal is collected in its report.
// Without one, kernels run with bounds checks alone. Only one may exist at a time.
class Recording {
 public:
  static constexpr std::uint64_t kDefaultLoopLimit = 100'000'000;

  // What is done with a launch.
  enum Mode {
    kCheck,         // Every block is checked for bugs.
    kProfile,       // And counted, from the machine code.
    kEstimate,      // Its time is estimated. A large launch is checked in part, and is not run.
    kOnlyEstimate,  // Nobody wants its results or its findings.
    kRehearse,      // It is only held to the device's limits.
    kReplay,        // The machine code runs in the place of the PTX. That tests the replay.
    kSpotCheck,     // It runs whole. If it is large, the costly checks see a sample of its blocks.
  };

  struct Options {
    // A block is taken to be stuck after so many trips round its threads' loops, or accesses.
    std::uint64_t loop_limit = kDefaultLoopLimit, access_limit = UINT64_MAX;
    Mode mode = kCheck;
    const Gpu* gpu = &gpu_named();
    bool times_program = mode == kEstimate;  // Whether copies and gaps get estimates too.
    bool counts_debug_ptx = false;  // For kProfile: also as the source asks, before any optimising.
    std::function<void(const LaunchCounters&)> after_launch = {};
    // For kSpotCheck: a limit on the instructions that are traced, for each kernel.
    std::uint64_t trace_budget = UINT64_MAX;
    Listener* listener = nullptr;
    InspectionOptions inspection = {};
    bool also_estimates = false;  // With kCheck or kSpotCheck, each launch gets an estimate too.
    // For kOnlyEstimate: so many of the first launches are also run, as later ones need their
    // results.
    std::size_t launches_to_run = 0;
  };

  Recording();
  explicit Recording(Options options);
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // Gives the report its estimate of the whole program, if one is wanted.
  void finish();

  static Recording* current() { return current_; }
  std::uint64_t number() const { return number_; }  // No two recordings have the same.

  const Options options;
  Report report;

 private:
  static inline Recording* current_ = nullptr;
  static inline std::uint64_t count_ = 0;
  std::uint64_t number_ = ++count_;
};

}  // namespace course::sim
