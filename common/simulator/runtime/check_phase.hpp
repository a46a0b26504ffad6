#pragma once

// This file is the phase of a launch that looks for bugs. The phase runs the debug PTX, whose
// accesses match the source, while all the checks observe it. Afterwards it undoes the stores.

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/report/unit_work.hpp"
#include "common/simulator/runtime/interpretation.hpp"

namespace course::sim {

struct CheckPlan {
  // If the launch needs more instructions than this, only a sample of its blocks is checked. The
  // budget counts instructions of whole warps and not time, so a program always gets the same
  // checks.
  std::optional<std::uint64_t> budget = {};
  bool counts_lines = false;  // If this is set, the memory requests of each line are counted too.
};

struct CheckResult {
  BlockSet checked;                // These blocks were checked to their ends.
  std::optional<Failure> failure;  // This is set if the kernel stopped with an error.
  std::uint64_t instructions = 0;
  bool has_printed = false;
  bool has_invalid_use = false;  // A thread made an invalid access, or misused an instruction.
  bool may_synchronise = false;  // It has fences, or volatile accesses to global memory.
  HostSignals host_signals;
  std::shared_ptr<ParentAccesses> parent_accesses;  // It is null unless the kernel can launch.
  DependentsStart dependents_start;
  // A footprint lists the bytes of an array that were read or written.
  std::vector<Footprint> footprints;
  SpoilingStores spoiling_stores;  // Redo these after the run phase.

  // These counters cover the checked blocks only. They have the outputs and the accesses, and also
  // the lines if the plan asks for them.
  LaunchCounters counters;
  std::uint64_t tensor_multiply_adds = 0, full_dp4as = 0;
  UnitWork unit_work;
};

// `say` supplies the words with which findings name threads and arrays.
CheckResult check_for_bugs(const Launch& launch, const Phrases& say, const CheckPlan& plan);

}  // namespace course::sim
