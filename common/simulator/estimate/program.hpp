#pragma once

// The estimate of a whole program: what happens when, and which lines the time goes to.

#include <string>
#include <vector>

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/memory/code.hpp"

namespace course::sim {

// Where two go on at once, the time is charged to the one that comes first in this list.
enum class Activity : std::uint8_t {
  kKernel,
  kCopyWithin,
  kFill,
  kKernelFaults,  // A kernel waits for managed pages that the host has.
  kRemoteAccess,  // It reaches the host's memory across the bus.
  kCopyIn,
  kCopyOut,
  kPrefetchIn,
  kPrefetchOut,
  kHostFaults,  // The host waits for managed pages that the GPU has.
  kAllocation,
  kFree,
  kNewGpuPages,   // A kernel waits for managed pages that nobody has used yet.
  kNewHostPages,  // The host does, or a copy writes memory of the host's that has no pages yet.
  kLoading,       // The driver loads a kernel at its first launch, or prepares a graph.
  kLaunchGap,
  kWaitGap,  // The GPU has run out of work, because the host waited for it.
};

// A span is one stretch of one activity.
struct Span {
  Activity activity;
  Code code;
  double start_ms = 0, end_ms = 0;
  double bytes = 0;
  bool is_pageable = false;
  bool is_repeat = false;  // An earlier span moved the same data, or freed what this allocates.
  bool is_in_graph = false;
  Code wait_before = 0;  // Of a kernel: the host's wait that let the GPU run out of work.
};

// A charge is all the spans of one activity at one line.
struct Charge {
  Activity activity;
  SourceLine where;
  bool is_pageable = false, is_in_graph = false;
  std::size_t calls = 0, repeats = 0;
  double bytes = 0, repeated_bytes = 0;
  double busy_ms = 0;  // This includes the time in which it overlaps other activities.
  double ms = 0;       // This does not, so these add up to the program's time.
};

// The activities that a reader thinks of as one.
enum class Burden : std::uint8_t { kKernels, kDeviceCopies, kTransfers, kSetUp, kGaps };

struct ProgramEstimate {
  const Gpu* gpu = nullptr;
  double ms = 0;
  std::vector<Span> spans = {};
  std::vector<Charge> charges = {};  // The highest comes first.
  Burden burden = Burden::kKernels;  // This takes most of the time that follows setting up.
  std::string reason = {};
  std::vector<Remedy> remedies = {};  // The best comes first.
  std::string remark = {};            // This is what is left to say if there is no remedy.
  std::vector<std::string> omissions = {};
};

constexpr Burden burden_of(Activity activity) {
  return activity == Activity::kKernel       ? Burden::kKernels
         : activity <= Activity::kFill       ? Burden::kDeviceCopies
         : activity <= Activity::kHostFaults ? Burden::kTransfers
         : activity <= Activity::kLoading    ? Burden::kSetUp
                                             : Burden::kGaps;
}

// Every program has some setting up to do. It is a waste only in a loop.
inline bool is_set_up_once(const Charge& charge) {
  return burden_of(charge.activity) == Burden::kSetUp && charge.repeats < 2;
}

// The spans start at 0 or later, and end by `ms`.
ProgramEstimate estimate_program(const Gpu& gpu, std::vector<Span> spans, double ms);

}  // namespace course::sim
