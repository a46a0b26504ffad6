// course-mark: the instructor's command.

#include "common/grader/options.hpp"

int main(int argc, char** argv) {
  return course::run_subcommand(argc, argv, {{"mark", course::mark_class}});
}
