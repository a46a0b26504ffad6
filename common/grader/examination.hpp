#pragma once

// The tests that a learner's steps are put to.

#include <filesystem>
#include <set>

#include "common/grader/marks.hpp"
#include "common/grader/trials.hpp"
#include "common/harness/workbench.hpp"

namespace course {

class Examination {
 public:
  Examination(const Exercise& exercise, const Kind& kind, std::vector<Step> steps,
              const Request& request, MarkSheet& sheet)
      : exercise_(exercise),
        kind_(kind),
        steps_(std::move(steps)),
        request_(request),
        sheet_(sheet) {}

  void check_ragged_shapes();                           // Right and safe.
  void run_for_the_sanitizer();                         // Safe, for CPU code.
  void check_budgets(const std::vector<Step>& traced);  // Efficient.
  void check_kernels_for_large_sizes();                 // For a challenge, whose medal they earn.
  void time_beside(const std::vector<Step>& worked);
  void time_ladder(std::vector<Step> worked);

  std::function<void()> when_promising = [] {
  };                  // Called once half of the ragged trials have passed.
  sim::Report shown;  // The run that a page should show: the first that had findings, or was wrong.

 private:
  Trial at_full_size(const Step& step) const;
  sim::Report rehearse_at_full_size(const Step& step);
  std::string place(const Trial& trial) const;
  Outcome run(const Trial& trial, double timing_budget_ms = 0);

  const Exercise& exercise_;
  const Kind& kind_;
  std::vector<Step> steps_;
  const Request& request_;
  MarkSheet& sheet_;
  std::vector<sim::Report> rehearsals_;  // Of each step.
  std::set<std::string> kernels_run_;
};

}  // namespace course
