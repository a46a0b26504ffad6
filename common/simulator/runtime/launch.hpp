#pragma once

// A launch on its way. Which kernel it runs shows only when its first thread enters it, so that is
// when the compiled code is looked up and replayed: before any thread has done anything.

#include <climits>
#include <functional>
#include <optional>

#include "common/simulator/recording.hpp"
#include "common/simulator/runtime/graph.hpp"
#include "common/simulator/runtime/limits.hpp"
#include "common/simulator/runtime/progress.hpp"
#include "common/simulator/trace/tracer.hpp"

namespace course::sim {

class Launch {
 public:
  Launch(const LaunchSite& site, const LaunchShape& shape, const KernelCall& call, Code code);

  // Gives a block's number, from how many have been run. Nothing ends the run.
  using NextBlock = std::function<std::optional<std::uint64_t>(std::uint64_t)>;
  NextBlock every_block() const;

  // Returns how many blocks ran to their end. Only the first `threads` of each take part.
  std::uint64_t run(Tracer* tracer, const NextBlock& next, unsigned threads = UINT_MAX);
  void enter(unsigned most_threads, Code kernel_code);  // For the first thread to call.
  void hand_in(Tracer* tracer);                         // To the timeline and the report.

  const LaunchSite& site;
  const LaunchShape& shape;
  const KernelCall& call;
  const Code code;
  LaunchProgress progress;
  LaunchCounters counters;
  std::optional<Violation> violation;
  bool was_cut_short = false, has_printed = false, has_read_clock = false;

  // Is called once, after the next three have been set. Returns whether the source is to go on.
  std::function<bool()> on_entry;
  Code kernel_code = 0;
  const Listing* listing = nullptr;
  const CompiledKernel* compiled = nullptr;  // Null unless it can be replayed.
};

// For Recording::kEstimate and kOnlyEstimate.
void run_for_estimate(Launch& launch, Recording& recording);
void run_with_spot_checks(Launch& launch, Recording& recording);  // For Recording::kSpotCheck.

// Whether launches outside a Recording may use all cores.
inline constinit bool all_code_is_optimised = false;

// A launch that is done later, in whichever stream it is given.
Task as_task(const LaunchSite& site, const LaunchShape& shape,
             const std::shared_ptr<const KernelCall>& call, Code code);

}  // namespace course::sim
