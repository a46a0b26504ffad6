// This file adds up the counters and the times of a report's launches.

#include "common/simulator/report/report.hpp"

#include <algorithm>
#include <utility>

namespace course::sim {

bool Report::has_errors() const {
  return std::any_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.is_error(); });
}

double Report::estimated_ms() const {
  double ms = 0;
  for (const LaunchCounters& launch : launches) ms += launch.estimate ? launch.estimate->ms : 0;
  return ms;
}

Report as_written(Report report) {
  for (LaunchCounters& launch : report.launches)
    launch.lines = std::exchange(launch.as_written, std::nullopt).value_or(launch.lines);
  return report;
}

Cost total(const Report& report, Operation operation) {
  Cost sum;
  for (const LaunchCounters& launch : report.launches) sum += total(launch, operation);
  return sum;
}

Cost total_by_tma(const Report& report) {
  Cost sum;
  for (const LaunchCounters& launch : report.launches) sum += total_by_tma(launch);
  return sum;
}

}  // namespace course::sim
