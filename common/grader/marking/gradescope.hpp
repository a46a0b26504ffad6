#pragma once

// The file results.json, which Gradescope reads after it has run an autograder on one submission.

#include <string>
#include <utility>
#include <vector>

#include "common/grader/marking/papers.hpp"

namespace course {

std::string gradescope_results(const std::vector<std::pair<Paper, Grade>>& graded);

}  // namespace course
