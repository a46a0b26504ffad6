#pragma once

// The commands that run an answer's failed cases again, one at a time.

#include "common/grader/commands.hpp"
#include "common/grader/grade.hpp"

namespace course {

// `check` is how the command starts: "./course check 03 tiled". `file` is empty for the learner's
// own. The text is empty if no case has failed.
std::string how_to_rerun(const Grade& grade, const std::string& check, const std::string& file,
                         const ExerciseOptions& options);

}  // namespace course
