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

const LineSteps* most_divergent(const LaunchCounters& launch) {
  if (all_steps(launch).divergence() < 0.005) return nullptr;
  return &*std::ranges::max_element(
      launch.steps, {}, [](const LineSteps& line) { return kLanes * line.steps - line.lanes; });
}

}  // namespace course::sim
