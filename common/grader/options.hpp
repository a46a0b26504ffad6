#pragma once

// This file parses the command line of course-help, course-exercises and course-mark. These are
// three programs so that a learner's first command need not wait until the whole grader is
// compiled.

#include <map>
#include <string>

#include "common/grader/commands.hpp"

namespace course {

using Subcommands = std::map<std::string, int (*)(const ExerciseOptions&)>;

// run_subcommand() runs the subcommand that the first argument names, prints any error, and returns
// the exit status.
int run_subcommand(int argc, char** argv, const Subcommands& subcommands);

Subcommands help_subcommands();  // help_subcommands() returns list, hint, solution and reset.

}  // namespace course
