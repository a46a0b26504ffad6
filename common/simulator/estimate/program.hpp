#pragma once

// This file has the estimate of a whole program. The estimate says what happens when, and which
// source lines the time goes to.

#include <string>
#include <vector>

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/memory/code.hpp"

namespace course::sim {

// An Activity is something that takes a program's time. When two activities overlap, the time is
// charged to the one that comes first in this list.
enum class Activity : std::uint8_t {
  kKernel,
  kCopyWithin,  // A copy goes from device memory to device memory.
  kFill,
  kKernelFaults,  // A kernel waits for managed pages that the host has.
  kRemoteAccess,  // A kernel reaches the host's memory across the bus.
  kCopyIn,
  kCopyOut,
  kPrefetchIn,
  kPrefetchOut,
  kHostFaults,  // The host waits for managed pages that the GPU has.
  kAllocation,
  kFree,
  kNewGpuPages,   // A kernel waits for managed pages that nobody has used yet.
  kNewHostPages,  // The host, or a copy to the host, uses memory that has no pages yet.
  kLoading,       // The driver loads a kernel at its first launch, or prepares a graph.
  kLaunchGap,     // The GPU is idle while the next kernel is being launched.
  kWaitGap,       // The GPU has run out of work, because the host waited for it.
};

// A span is one interval of one activity.
struct Span {
  Activity activity;
  Code code;
  double start_ms = 0, end_ms = 0;
  double bytes = 0;
  bool is_pageable = false;
  bool is_repeat = false;  // An earlier span moved the same data, or freed what this allocates.
  bool is_in_graph = false;
  Code wait_before = 0;  // For a kernel, this is the host's wait that let the GPU run out of work.
};

// A charge is the sum of all spans of one activity at one line.
struct Charge {
  Activity activity;
  SourceLine where;
  bool is_pageable = false, is_in_graph = false;
  std::size_t calls = 0, repeats = 0;
  double bytes = 0, repeated_bytes = 0;
  double busy_ms = 0;  // This time includes any overlap with other activities.
  double ms = 0;  // This time leaves out overlaps, so the charges add up to the program's time.
};

// A TimeCategory groups the activities that a reader thinks of as one.
enum class TimeCategory : std::uint8_t { kKernels, kDeviceCopies, kTransfers, kSetUp, kGaps };

struct ProgramEstimate {
  const Gpu* gpu = nullptr;
  double ms = 0;
  std::vector<Span> spans = {};
  std::vector<Charge> charges = {};  // The highest charge comes first.
  TimeCategory category =
      TimeCategory::kKernels;  // This category takes the most time, apart from setting up.
  std::string reason = {};
  std::vector<Remedy> remedies = {};        // The best remedy comes first.
  std::string remark = {};                  // The report prints this text if there is no remedy.
  std::vector<std::string> omissions = {};  // Each text names something that the time leaves out.
};

constexpr TimeCategory category_of(Activity activity) {
  return activity == Activity::kKernel       ? TimeCategory::kKernels
         : activity <= Activity::kFill       ? TimeCategory::kDeviceCopies
         : activity <= Activity::kHostFaults ? TimeCategory::kTransfers
         : activity <= Activity::kLoading    ? TimeCategory::kSetUp
                                             : TimeCategory::kGaps;
}

// Every program has some setting up to do. Setting up is a waste only in a loop.
inline bool is_set_up_once(const Charge& charge) {
  return category_of(charge.activity) == TimeCategory::kSetUp && charge.repeats < 2;
}

// The spans start at 0 or later, and end by `ms`.
ProgramEstimate estimate_program(const Gpu& gpu, std::vector<Span> spans, double ms);

}  // namespace course::sim
