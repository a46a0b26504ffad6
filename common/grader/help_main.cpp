// This file is the program course-help, which has the commands that do not grade. It builds in
// seconds.

#include "common/grader/options.hpp"

int main(int argc, char** argv) {
  return course::run_subcommand(argc, argv, course::help_subcommands());
}
