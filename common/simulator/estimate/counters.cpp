// This file adds up the counters of a launch's lines.

#include "common/simulator/estimate/counters.hpp"

#include <algorithm>

namespace course::sim {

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

Cost total_by_tma(const LaunchCounters& launch) {
  const std::uint64_t bytes = launch.bulk_load_bytes + launch.bulk_store_bytes;
  return {.requests = launch.bulk_requests,
          .transactions = (bytes + kSectorBytes - 1) / kSectorBytes,
          .needed = bytes};
}

const LineSteps* most_divergent(const LaunchCounters& launch) {
  constexpr double kLeastShown = 0.005;  // A smaller divergence would be printed as 0%.
  if (all_steps(launch).divergence() < kLeastShown) return nullptr;
  return &*std::ranges::max_element(
      launch.steps, {}, [](const LineSteps& line) { return kLanes * line.steps - line.lanes; });
}

}  // namespace course::sim
