#pragma once

// This file makes results.json for Gradescope, a grading service. Gradescope reads that file after
// it has run an autograder on one student's work.

#include <string>
#include <utility>
#include <vector>

#include "common/grader/marking/submissions.hpp"

namespace course {

std::string gradescope_results(const std::vector<std::pair<Submission, Grade>>& graded);

}  // namespace course
