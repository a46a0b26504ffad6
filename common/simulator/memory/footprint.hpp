#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common/simulator/memory/access.hpp"

namespace course::sim {

// These are the bytes of one array that a launch or a copy reads, or writes, or updates.
struct Footprint {
  Action action;
  std::vector<Range> ranges = {};

  void add(const Range& range) {
    if (!ranges.empty() && ranges.back().end() == range.start) {
      ranges.back().bytes += range.bytes;
    } else {
      ranges.push_back(range);
    }
  }

  void tidy() {  // This sorts them, and joins those that meet.
    std::vector<Range> all = std::move(ranges);
    std::ranges::sort(all, {}, &Range::start);
    ranges.clear();
    for (const Range& range : all) {
      const Address from =
          ranges.empty() ? range.start : std::max(range.start, ranges.back().end());
      if (from < range.end()) add({from, range.end() - from});
    }
  }

  bool overlaps(const Range& range) const {  // It must be tidy first.
    const auto next = std::ranges::upper_bound(ranges, range.start, {}, &Range::end);
    return next != ranges.end() && next->start < range.end();
  }

  bool operator==(const Footprint&) const = default;
};

}  // namespace course::sim
