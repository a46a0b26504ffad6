// This file is the program course-mark, with which an instructor marks a class. See mark.cpp.

#include "common/grader/options.hpp"

int main(int argc, char** argv) {
  return course::run_subcommand(argc, argv, {{"mark", course::mark_class}});
}
