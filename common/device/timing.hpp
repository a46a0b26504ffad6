#pragma once

// These functions measure how long some work takes, on the host or on the device.

#include <functional>
#include <vector>

namespace course {

struct Timing {
  double milliseconds = 0;  // This is the median of the samples.
  double spread = 0;        // This is the interquartile range, divided by the median.
  std::size_t samples = 1;
};

Timing summarise(std::vector<double> samples);

// These two functions repeat the work for about `budget_ms`, and at least `fewest` times. They need
// no warm-up run, because the caller has already run the work once to check it.
Timing time_on_host(const std::function<void()>& work, double budget_ms, std::size_t fewest = 3);
Timing time_on_device(const std::function<void()>& launch, double budget_ms,
                      std::size_t fewest = 3);

// This function empties the L2 cache before each run. It is for work whose data would otherwise
// stay in the cache from one run to the next.
Timing time_from_cold(const std::function<void()>& launch, double budget_ms,
                      std::size_t fewest = 3);

}  // namespace course
