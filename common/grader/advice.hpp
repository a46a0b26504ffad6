#pragma once

// This file gives advice on the speed of a whole answer. The simulator advises on one launch at a
// time. The grader can say more, because it knows the problem and which kernels the learner wrote.

#include <filesystem>
#include <optional>
#include <string>

#include "common/grader/exercise.hpp"
#include "common/harness/problem.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

struct OverallAdvice {
  std::string text;
  // This is the time of all launches once the advice is followed, if it can be predicted.
  std::optional<double> ms = {};
};

// advise_overall() returns advice if the answer does far more work than its problem needs. Tuning
// one launch would not help such an answer. Every launch in `report` must have an estimate.
std::optional<OverallAdvice> advise_overall(const sim::Report& report, const Problem& problem,
                                            const Shape& size);

// keep_advice_for_learner() removes the advice from each launch whose kernel came with the
// exercise, because the learner should not tune that kernel. It returns a report of the learner's
// own launches.
sim::Report keep_advice_for_learner(sim::Report& report, const Exercise& exercise,
                                    const std::filesystem::path& answer);

}  // namespace course
