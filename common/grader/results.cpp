// This file answers simple questions about an examiner's results, such as whether the answer has a
// fault.

#include "common/grader/results.hpp"

#include <algorithm>

namespace course {

bool FindingsAt::has_errors() const {
  return std::ranges::any_of(findings, &sim::Finding::is_error);
}

bool BudgetResult::is_met() const {
  return !with_one_block && std::ranges::all_of(readings, &Budget::Reading::met);
}

bool Results::has_no_fault() const {
  return (!build || build->succeeded) && is_right_and_safe() &&
         std::ranges::all_of(budgets, &BudgetResult::is_met) && is_picture_right.value_or(true);
}

std::optional<double> Results::estimated_ms() const {
  std::optional<double> total;
  for (const EstimateResult& estimate : estimates) {
    if (estimate.ms) total = total.value_or(0) + *estimate.ms;
  }
  return total;
}

void Results::clear_speed_results() {
  budgets.clear();
  estimates.clear();
  times.clear();
  ladder.reset();
}

}  // namespace course
