#pragma once

#include <functional>
#include <vector>

namespace course {

struct Timing {
  double milliseconds = 0;  // The median of the samples.
  double spread = 0;        // The range of their middle half, as a share of the median.
  std::size_t samples = 1;
};

Timing summarise(std::vector<double> samples);

// Each repeats the work for about `budget_ms`, and at least `fewest` times. The caller has run it
// once already, to check it, and that was the warm-up.
Timing time_on_host(const std::function<void()>& work, double budget_ms, std::size_t fewest = 3);
Timing time_on_device(const std::function<void()>& launch, double budget_ms,
                      std::size_t fewest = 3);

// For work whose data would otherwise stay in the L2 cache: each run finds it full of other things.
Timing time_from_cold(const std::function<void()>& launch, double budget_ms,
                      std::size_t fewest = 3);

}  // namespace course
