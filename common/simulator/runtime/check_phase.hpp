#pragma once

// The phase that looks for bugs. It runs the debug PTX, whose accesses match the source, with all
// the checks listening. What it stores is undone.

#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/report/unit_work.hpp"
#include "common/simulator/runtime/interpretation.hpp"

namespace course::sim {

struct CheckPlan {
  // In instructions of whole warps, so that the same program always gets the same checks. A launch
  // that needs more is sampled.
  std::optional<std::uint64_t> budget = {};
  bool counts_lines = false;
};

struct CheckResult {
  BlockSet checked;  // To their ends.
  std::optional<Failure> failure;
  std::uint64_t instructions = 0;
  bool has_printed = false, has_strayed = false, signals_host = false;
  DependentsStart dependents_start;
  std::vector<Footprint> footprints;

  // Of those blocks: its outputs and accesses and, if the plan asks for them, its lines.
  LaunchCounters counters;
  std::uint64_t tensor_multiply_adds = 0, full_dp4as = 0;
  UnitWork unit_work;
};

CheckResult check_for_bugs(const Launch& launch, const Phrases& say, const CheckPlan& plan);

}  // namespace course::sim
