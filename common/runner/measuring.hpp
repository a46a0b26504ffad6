#pragma once

// StepRunner checks and times the steps of an experiment, as the command line asks.

#include "common/report/results.hpp"
#include "common/runner/plan.hpp"

namespace course {

class StepRunner {
 public:
  StepRunner(const Chapter& chapter, const Options& options);

  // This function returns a result for each step, with its ratio to the first baseline.
  std::vector<Result> at_size(const Task& task, const Shape& size) const;
  // This function returns a result for each ragged size, up to the first that fails.
  std::vector<Result> at_ragged_sizes(const Experiment& experiment, const Step& step) const;

 private:
  Record to_record(const Experiment& experiment, const Step& step, const Outcome& outcome) const;
  Outcome extrapolate(const Problem& problem, const Step& step, const Shape& size) const;
  void time_in_turns(Workbench& workbench, const Experiment& experiment,
                     std::vector<Result>& results) const;

  const Chapter& chapter_;
  const Options& options_;
  RunOptions run_options_;
};

}  // namespace course
