#pragma once

// This file puts a launch's estimate into words. The text always says that the time is an estimate,
// and gives it with only two digits.

#include <string>

#include "common/simulator/estimate/counter_text.hpp"
#include "common/simulator/report/report.hpp"
#include "common/support/table.hpp"

namespace course::sim {

std::string_view to_string(Limiter limiter);  // An example is "shared memory".
// The result is a text such as "about 0.33 ms" or "more than 0.33 ms".
std::string about(double ms, bool is_lower_bound = false);
// The result is a text such as "on an H100" or "on a T4 (not validated)".
std::string on_gpu(const Gpu& gpu);

// An example is "24 registers, no spills, 4.10 kB shared: 8 blocks an SM, occupancy 100%".
std::string describe_occupancy(const LaunchCounters& launch);
std::string occupancy_cell(const LaunchCounters& launch);  // An example is "25%".

// The result has each remedy with the time that it would give. If no remedy would gain much, it has
// the estimate's general advice.
std::vector<std::string> things_to_try(const Estimate& estimate);

// The text gives the time, the floors, the reason and what to try. For a launch without an
// estimate, it says why there is none.
std::string describe_estimate(const LaunchCounters& launch);

// A LaunchGroup joins the launches that have the same kernel and shape, and take about as long.
struct LaunchGroup {
  const LaunchCounters* first;
  std::size_t count;
  double ms;  // This is the sum for the whole group.
};
bool are_alike(const LaunchCounters& a, const LaunchCounters& b);
std::vector<LaunchGroup> group_launches(const std::vector<LaunchCounters>& launches);
// The result is the first launch of the group that takes longest. It is null if no launch has an
// estimate.
const LaunchCounters* slowest(const Report& report);
Table estimate_table(const std::vector<LaunchCounters>& launches);

}  // namespace course::sim
