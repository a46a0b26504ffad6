#pragma once

// What the simulator has to say about a run. Plain data, so that the `gpu` build can include it.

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
  std::uint64_t host_cache_misses = 0;  // If the recording models that cache.
  std::uint64_t tensor_multiply_adds = 0;
  std::uint64_t full_dp4as = 0;  // Those in which at most one of the four products is 0.
  bool is_partial = false;       // Some blocks were left out, so the results mean nothing.
  UnitWork unit_work = {};
  std::vector<Shown> shown = {};
  std::vector<std::shared_ptr<const Playback>> playbacks = {};

  // The launches together with the copies, page faults and gaps. Recording::finish() sets it.
  std::shared_ptr<const ProgramEstimate> program = {};

  bool has_errors() const;
  double estimated_ms() const;  // Of all launches.
};

// The same with the counters of the source, whatever the compiler made of it.
Report as_written(Report report);

Cost total(const Report& report, Operation operation);
Cost total_by_tma(const Report& report);

// The traffic to and from global memory, in whole sectors, with TMA's. Takes a launch or a report.
template <class Counted>
double bytes_moved(const Counted& counted) {
  return kSectorBytes * static_cast<double>(total(counted, Operation::kGlobalLoad).transactions +
                                            total(counted, Operation::kGlobalStore).transactions +
                                            total_by_tma(counted).transactions);
}

}  // namespace course::sim
