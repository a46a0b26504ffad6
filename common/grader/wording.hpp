#pragma once

// This file puts an examiner's results into words, as the lines of a grade. Each line's yes or no
// comes from those results: no function here runs or checks an answer.

#include <vector>

#include "common/grader/examine.hpp"
#include "common/grader/exercise.hpp"
#include "common/grader/grade_line.hpp"

namespace course {

// simulator_lines() returns the lines for kernels that ran on the simulator.
std::vector<GradeLine> simulator_lines(const Exercise& exercise, const Request& request,
                                       const ExaminerOutput& examined);

// cpu_lines() returns the lines for CPU code. `sanitized` is the output of the run under
// AddressSanitizer, if there was one.
std::vector<GradeLine> cpu_lines(const Exercise& exercise, const Request& request,
                                 const ExaminerOutput& examined,
                                 const std::optional<ExaminerOutput>& sanitized);

// gpu_lines() returns the lines that a run on a real GPU adds.
std::vector<GradeLine> gpu_lines(const Request& request, const ExaminerOutput& examined);

// medal_line() returns the line about a challenge's medal. `medal` is empty if the answer has
// earned none.
GradeLine medal_line(const Exercise& exercise, const Request& request,
                     const std::optional<Ladder>& ladder, const std::string& medal);

// to_string() returns text such as "at size 3x2 with 3-byte pixels".
std::string to_string(const CaseId& case_id);

// first_error() returns the first error in a compiler's messages.
std::string first_error(const std::string& messages);

}  // namespace course
