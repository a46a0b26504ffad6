#pragma once

// This file names test cases, finds a case by its name, and runs a single case.
//
// A case is one run of an answer. The option --case takes its name. The name starts with a size,
// such as "2x3x5". Then comes whatever distinguishes the case from the others of that size, as in
// "2x3x5,form=2,shifted=1". A form is one of the problems of the exercise's kind.

#include "common/grader/examination.hpp"

namespace course {

// These two functions convert between a case and its CaseId, which can be stored and printed.
CaseId id_of_case(const Kind& kind, const std::vector<Step>& steps, const TestCase& test_case);

TestCase case_at(const Kind& kind, const std::vector<Step>& steps, const CaseId& case_id);

// case_named() returns the case that has this name. It throws InputError if the name is not valid.
TestCase case_named(const Kind& kind, const std::vector<Step>& steps, const std::string& name);

// require_case() throws InputError unless the name is of a case that this exercise can run.
void require_case(const Exercise& exercise, const Kind& kind, const std::string& name);

// plan_for_case() chooses the checks and limits for one case. The simulator traces every block of a
// small case. It traces only a sample of the blocks of a large case, as in an ordinary grade.
RunPlan plan_for_case(const Task& task, const TestCase& test_case);

// rerun_for_inspection() runs a case again, to learn more about it. This run does not count in the
// grade, and what the answer prints is dropped.
Outcome rerun_for_inspection(const Task& task, const TestCase& test_case, const RunPlan& plan);

// check_only_case() checks only the case that --case names. If `judges_result` is false, the output
// is not compared with the reference.
void check_only_case(const Task& task, Examination& examination, bool judges_result = true);

}  // namespace course
