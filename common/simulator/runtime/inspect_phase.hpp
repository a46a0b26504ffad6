#pragma once

// This file is the phase of a launch that looks inside one block, for --show and for the page's
// playback. The phase runs that block alone, with extra instructions, and then undoes the stores.
// So any block can be inspected, even one that the checks left out. A launch that is not inspected
// pays nothing for this.

#include "common/simulator/runtime/interpretation.hpp"
#include "common/simulator/runtime/recording.hpp"

namespace course::sim {

class InspectPhase {
 public:
  // Construct the phase before any other phase runs. It counts the findings so far, to tell this
  // launch's findings from earlier ones.
  InspectPhase(const Launch& launch, const Phrases& say, Recording& recording);

  void before_results();  // Call this after the checks, before the launch changes memory.
  void after_results();   // The run may have found a bug in a block that was not checked.

 private:
  const Finding* new_finding() const;
  void show_lines();
  void record_playback(bool has_results);

  const Launch& launch_;
  const Phrases& say_;
  const InspectionOptions& options_;
  Report& report_;
  const std::uint64_t number_;  // This is the launch's number, counted from 1.
  std::size_t known_findings_;
  bool is_wanted_, has_run_ = false;
};

}  // namespace course::sim
