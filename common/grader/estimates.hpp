#pragma once

// This file estimates how long an answer would take on a GPU, and does the same for the worked
// answers.

#include "common/grader/examiner_process.hpp"

namespace course {

// add_estimates() adds to the results an estimate for each of the answer's functions. For a
// challenge, it also adds the ladder. It returns the launches that were estimated.
sim::Report add_estimates(const Task& task, const std::vector<Step>& steps);

}  // namespace course
