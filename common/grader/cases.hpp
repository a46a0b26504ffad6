#pragma once

// A *case* is one run of an answer. Its name is what --case takes: a size such as "2x3x5", and then
// whatever else tells it from the other runs at that size, as in "2x3x5,form=2,shifted=1".

#include "common/grader/examination.hpp"

namespace course {

Place place_of(const Kind& kind, const std::vector<Step>& steps, const Trial& trial);

Trial case_at(const Kind& kind, const std::vector<Step>& steps, const Place& place);

// Throws InputError.
Trial case_named(const Kind& kind, const std::vector<Step>& steps, const std::string& name);

// Throws InputError unless the name is of a case that this exercise can run.
void require_case(const Exercise& exercise, const Kind& kind, const std::string& name);

// A small case is traced whole, and a large one is checked as the runs for a pass are.
RunPlan plan_for_case(const Task& task, const Trial& trial);

// This runs a case to learn more about it. Nothing that happens then counts in the grade, and what
// the answer prints is dropped.
Outcome look_again(const Task& task, const Trial& trial, const RunPlan& plan);

// This checks the request's one case in the place of all the others.
void check_only_case(const Task& task, Examination& examination, bool judges_result = true);

}  // namespace course
