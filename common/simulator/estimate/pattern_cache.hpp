#pragma once

// This file saves the work of computing the same request's cost again and again.

#include <vector>

#include "common/simulator/memory/request.hpp"

namespace course::sim {

// An instruction in a loop asks for other addresses each time, but its lanes mostly keep the same
// distances from one another. A request's cost depends only on those distances, and on where in a
// cache line the request starts. So a PatternCache keeps one result for each start, until the
// distances change.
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
  Request pattern_;  // The pattern's addresses are distances from its first address.
  // For each start, this holds 1 plus an index into `results_`, or 0 if there is no result yet.
  std::array<std::uint8_t, kLineBytes> result_number_{};
  std::vector<Result> results_;
};

}  // namespace course::sim
