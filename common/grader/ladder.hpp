#pragma once

// A challenge's result: an answer's time among those of the worked steps. All are estimated, or all
// are measured, so a medal means the same on any GPU.

#include "common/grader/exercise.hpp"
#include "common/grader/request.hpp"

namespace course {

struct Ladder {
  struct Rung {
    std::string name;
    double ms = 0;
    std::string note = {};
  };

  // A medal's budget that the answer does not meet.
  struct MissedBudget {
    std::string medal, reading, advice;
  };

  std::string condition;  // "at size 8192x8192 on an H100"
  bool is_measured = false;
  double ms = 0;  // The answer's.
  std::vector<Rung> rungs = {};
  std::vector<MissedBudget> missed_budgets = {};

  std::string medal(const Exercise& exercise) const;  // Empty if it earns none.
  std::string to_text(const Exercise& exercise, const std::vector<Rung>& earlier_tries) const;
};

// The report has the estimates of an answer at the timed size.
std::vector<Ladder::MissedBudget> missed_medal_budgets(const Exercise& exercise,
                                                       const sim::Report& report,
                                                       std::uint64_t outputs);

// Whether the request's times are those that the exercise's medals are set for.
bool is_for_a_medal(const Exercise& exercise, const Request& request);

}  // namespace course
