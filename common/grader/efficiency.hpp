#pragma once

// This file checks whether an answer is efficient, which means that it meets its budgets.

#include "common/grader/examination.hpp"

namespace course {

// check_budgets() runs each function, and compares its counters with its budgets. `counted` holds
// the functions in the build that has counters. It returns a report for each function. The report
// is empty if the function was not counted.
std::vector<sim::Report> check_budgets(const Task& task, Examination& examination,
                                       const std::vector<Step>& counted);

// check_launches_at_timed_size() checks that the launches at the timed size are within the GPU's
// limits. If a budget asks for parallelism, the launches must also have more than one block. This
// check is a rehearsal: the host code runs, but the kernels do not. That can spoil the answer's
// static variables, so these functions must not be run afterwards.
void check_launches_at_timed_size(const Task& task, Examination& examination,
                                  const std::vector<sim::Report>& counted);

}  // namespace course
