#pragma once

// This file words the commands with which a learner can run each failed case alone.

#include "common/grader/commands.hpp"
#include "common/grader/grade.hpp"

namespace course {

// how_to_rerun() returns those commands as text, which is empty if no case has failed. `check` is
// the start of each command, such as "./course check 03 tiled". `file` is empty for the learner's
// own answer in my/.
std::string how_to_rerun(const Grade& grade, const std::string& check, const std::string& file,
                         const ExerciseOptions& options);

}  // namespace course
