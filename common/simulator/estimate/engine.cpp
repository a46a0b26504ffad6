// This file finds the earliest time at which an engine has room for new work.

#include "common/simulator/estimate/engine.hpp"

namespace course::sim {

double Engine::reserve(double ready_ms, double ms, double share) {
  constexpr double kWhole = 1 + 1e-9;  // The margin allows for rounding in sums of shares.
  double start = ready_ms;
  for (auto interval = std::prev(use_.upper_bound(start));
       interval != use_.end() && interval->first < start + ms; ++interval) {
    // Nothing is in use in the last interval, so a full interval always has another after it.
    if (interval->second + share > kWhole) start = std::next(interval)->first;
  }

  const auto split_at = [&](double time) {
    return use_.emplace(time, std::prev(use_.upper_bound(time))->second).first;
  };
  const auto end = split_at(start + ms);
  for (auto interval = split_at(start); interval != end; ++interval) interval->second += share;
  return start;
}

}  // namespace course::sim
