#pragma once

#include <vector>

#include "common/simulator/memory/request.hpp"

namespace course::sim {

// An instruction in a loop asks for other addresses each time, but its lanes mostly keep the same
// distances from one another. What a request costs depends only on those distances, and on where in
// a cache line it starts. So it is worked out once for each start, until the pattern changes.
template <class Result>
class PatternCache {
 public:
  template <class Function>
  const Result& get(const Request& request, Function work_out) {
    const std::uint64_t first = request.first_address();
    std::uint64_t changes =
        (request.lanes ^ pattern_.lanes) | (request.operation != pattern_.operation);
    for (int lane = 0; lane < kLanes; ++lane)
      changes |= (request.addresses[lane] - first) ^ pattern_.addresses[lane];
    if (changes) {
      pattern_ = request;
      for (std::uint64_t& address : pattern_.addresses) address -= first;
      results_.clear();
      result_number_ = {};
    }
    std::uint8_t& number = result_number_[first % kLineBytes];
    if (number == 0) {
      results_.push_back(work_out(request));
      number = static_cast<std::uint8_t>(results_.size());
    }
    return results_[number - 1];
  }

 private:
  Request pattern_;  // Its addresses are distances from the first.
  std::array<std::uint8_t, kLineBytes> result_number_{};  // By start. They count from 1.
  std::vector<Result> results_;
};

}  // namespace course::sim
