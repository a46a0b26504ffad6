#pragma once

#include <utility>

#include "common/simulator/memory/footprint.hpp"

namespace course::sim {

// This collects a Footprint from single accesses. A loop may come back to the same words for as
// long as a launch takes, so the ranges are joined whenever their number has doubled.
class GrowingFootprint {
 public:
  explicit GrowingFootprint(Action action) : footprint_{action} {}

  void add(const Range& range) {
    footprint_.add(range);
    if (footprint_.ranges.size() <= 2 * tidied_ranges_) return;
    footprint_.tidy();
    tidied_ranges_ = footprint_.ranges.size();
  }

  // This gives all that has been added, and starts afresh.
  Footprint take() {
    footprint_.tidy();
    tidied_ranges_ = 0;
    return {footprint_.action, std::exchange(footprint_.ranges, {})};
  }

 private:
  Footprint footprint_;
  std::size_t tidied_ranges_ = 0;
};

}  // namespace course::sim
