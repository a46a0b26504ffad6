#pragma once

// This file defines the ladder, which is the result of a challenge. The ladder is a table that
// ranks the answer's time among the times of the worked steps. The answer and the steps are either
// all estimated or all measured, so a medal means the same on any GPU.

#include "common/grader/exercise.hpp"
#include "common/grader/request.hpp"

namespace course {

struct Ladder {
  // A rung is one row of the ladder.
  struct Rung {
    std::string name;
    double ms = 0;
    std::string note = {};
  };

  // This describes a medal's budget that the answer does not meet.
  struct MissedBudget {
    std::string medal, reading, advice;
  };

  std::string condition;  // An example is "at size 8192x8192 on an H100".
  bool is_measured = false;
  double ms = 0;  // This is the answer's time.
  std::vector<Rung> rungs = {};
  std::vector<MissedBudget> missed_budgets = {};

  // medal() returns the name of the highest medal that the answer earns, or an empty string.
  std::string medal(const Exercise& exercise) const;
  std::string to_text(const Exercise& exercise, const std::vector<Rung>& earlier_tries) const;
};

// missed_medal_budgets() returns the medals' budgets that the answer misses. `report` has its
// estimates at the timed size.
std::vector<Ladder::MissedBudget> missed_medal_budgets(const Exercise& exercise,
                                                       const sim::Report& report,
                                                       std::uint64_t outputs);

// is_for_a_medal() returns whether this request can earn a medal. The options --size and --gpu can
// prevent that.
bool is_for_a_medal(const Exercise& exercise, const Request& request);

}  // namespace course
