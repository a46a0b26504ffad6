#pragma once

// The simulator advises on one launch at a time. The grader also knows the problem that is solved,
// and which kernels the learner wrote.

#include <filesystem>
#include <optional>
#include <string>

#include "common/grader/exercise.hpp"
#include "common/harness/problem.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

struct OverallAdvice {
  std::string text;
  std::optional<double> ms =
      {};  // What all launches together would then take, if that can be said.
};

// This is for an answer that does far more than its problem needs, which no tuning of a launch
// would mend. Every launch must have an estimate.
std::optional<OverallAdvice> advise_overall(const sim::Report& report, const Problem& problem,
                                            const Shape& size);

// Takes the advice away from the launches of given kernels. Returns the learner's own launches.
sim::Report keep_advice_for_learner(sim::Report& report, const Exercise& exercise,
                                    const std::filesystem::path& answer);

}  // namespace course
