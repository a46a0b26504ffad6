// This file is the program course-exercises, which has all of a learner's commands, with `check`.

#include "common/grader/options.hpp"

int main(int argc, char** argv) {
  course::Subcommands subcommands = course::help_subcommands();
  subcommands["check"] = course::check_exercises;
  return course::run_subcommand(argc, argv, subcommands);
}
