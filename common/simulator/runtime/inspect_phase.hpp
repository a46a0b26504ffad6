#pragma once

// The phase that looks inside one block, for --show and for the page's playback. It runs that block
// alone, in a program of its own, and undoes what it stores. So any block can be inspected, whether
// or not the checks have traced it, and a launch that is not inspected does no work for this.

#include "common/simulator/runtime/interpretation.hpp"
#include "common/simulator/runtime/recording.hpp"

namespace course::sim {

class InspectPhase {
 public:
  // Make it before any other phase runs, since it tells the launch's findings from earlier ones.
  InspectPhase(const Launch& launch, const Phrases& say, Recording& recording);

  void before_results();  // Call this after the checks, while memory is as the launch found it.
  void after_results();   // The run may have found a bug in a block that was not traced.

 private:
  const Finding* new_finding() const;
  void show_lines();
  void record_playback(bool has_results);

  const Launch& launch_;
  const Phrases& say_;
  const InspectionOptions& options_;
  Report& report_;
  const std::uint64_t number_;  // Of the launch.
  std::size_t known_findings_;
  bool is_wanted_, has_run_ = false;
};

}  // namespace course::sim
