#include "common/simulator/estimate/engine.hpp"

namespace course::sim {

double Engine::book(double ready_ms, double ms, double share) {
  constexpr double kWhole = 1 + 1e-9;  // Sums of shares are rounded.
  double start = ready_ms;
  for (auto stretch = std::prev(use_.upper_bound(start));
       stretch != use_.end() && stretch->first < start + ms; ++stretch) {
    // Nothing is in use in the last stretch, so a full one always has another after it.
    if (stretch->second + share > kWhole) start = std::next(stretch)->first;
  }

  const auto split_at = [&](double time) {
    return use_.emplace(time, std::prev(use_.upper_bound(time))->second).first;
  };
  const auto end = split_at(start + ms);
  for (auto stretch = split_at(start); stretch != end; ++stretch) stretch->second += share;
  return start;
}

}  // namespace course::sim
