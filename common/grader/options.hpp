#pragma once

// The command line of the grader's programs. There are three, so that a learner's first command
// need not wait for all of the grader to be compiled.

#include <map>
#include <string>

#include "common/grader/commands.hpp"

namespace course {

using Subcommands = std::map<std::string, int (*)(const ExerciseOptions&)>;

// Runs the one that the first argument names, reports any error, and returns the exit status.
int run_subcommand(int argc, char** argv, const Subcommands& subcommands);

Subcommands help_subcommands();  // list, hint, solution and reset.

}  // namespace course
