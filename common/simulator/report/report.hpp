#pragma once

// This file declares the Report, which holds all that the simulator has found out about a run. A
// Report is plain data, so the `gpu` build can include this file too.

#include <cstdint>
#include <memory>
#include <vector>

#include "common/simulator/checks/finding.hpp"
#include "common/simulator/estimate/counters.hpp"
#include "common/simulator/report/inspection.hpp"
#include "common/simulator/report/unit_work.hpp"

namespace course::sim {

struct ProgramEstimate;

struct Report {
  std::vector<LaunchCounters> launches;
  std::vector<Finding> findings;
  std::uint64_t host_cache_misses = 0;  // This is counted only by a model of the CPU's cache.
  std::uint64_t tensor_multiply_adds = 0;
  std::uint64_t full_dp4as = 0;  // In a full dp4a, at most one of the four products is 0.
  bool is_partial = false;  // If this is set, some blocks did not run, so the results mean nothing.
  UnitWork unit_work = {};
  std::vector<Shown> shown = {};
  std::vector<std::shared_ptr<const Playback>> playbacks = {};

  // This estimate adds the copies, page faults and gaps to the launches. Recording::finish() sets
  // it.
  std::shared_ptr<const ProgramEstimate> program = {};

  bool has_errors() const;
  double estimated_ms() const;  // This adds up all launches.
};

// The result has the counters of the debug PTX, which follow the source, wherever they were taken.
Report as_written(Report report);

Cost total(const Report& report, Operation operation);
Cost total_by_tma(const Report& report);

// The result is the traffic to and from global memory, in whole sectors, with TMA's included. The
// argument is a launch's counters or a report.
template <class Counted>
double bytes_moved(const Counted& counted) {
  return kSectorBytes * static_cast<double>(total(counted, Operation::kGlobalLoad).transactions +
                                            total(counted, Operation::kGlobalStore).transactions +
                                            total_by_tma(counted).transactions);
}

}  // namespace course::sim
