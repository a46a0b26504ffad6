// course-exercises: all of a learner's commands.

#include "common/grader/options.hpp"

int main(int argc, char** argv) {
  course::Subcommands subcommands = course::help_subcommands();
  subcommands["check"] = course::check_exercises;
  return course::run_subcommand(argc, argv, subcommands);
}
