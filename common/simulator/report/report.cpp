#include "common/simulator/report/report.hpp"

#include <algorithm>
#include <utility>

namespace course::sim {

Cost& Cost::operator+=(const Cost& other) {
  requests += other.requests;
  transactions += other.transactions;
  needed += other.needed;
  words += other.words;
  return *this;
}

double Cost::efficiency() const {
  return transactions ? static_cast<double>(needed) / (kSectorBytes * transactions) : 0;
}

double Cost::conflict_degree() const {
  return needed ? static_cast<double>(transactions) / needed : 0;
}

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

LineSteps all_steps(const LaunchCounters& launch) {
  LineSteps all;
  for (const LineSteps& line : launch.steps) {
    all.steps += line.steps;
    all.lanes += line.lanes;
  }
  return all;
}

Cost total(const LaunchCounters& launch, Operation operation) {
  Cost sum;
  for (const LineCounters& line : launch.lines) {
    if (line.example.operation == operation) sum += line.cost;
  }
  return sum;
}

Cost total(const Report& report, Operation operation) {
  Cost sum;
  for (const LaunchCounters& launch : report.launches) sum += total(launch, operation);
  return sum;
}

}  // namespace course::sim
