// course-help: the commands that only read exercises. It builds in seconds.

#include "common/grader/options.hpp"

int main(int argc, char** argv) {
  return course::run_subcommand(argc, argv, course::help_subcommands());
}
