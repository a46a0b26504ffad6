#pragma once

// print_results() prints the table that compares a problem's steps after a run.

#include <string>
#include <vector>

#include "common/harness/workbench.hpp"
#include "common/report/records.hpp"

namespace course {

struct Result {
  const Step* step;
  Outcome outcome;
  Record record;
};

// A Comparison holds the results of one problem's steps at one size.
struct Comparison {
  const std::string& title;
  const Problem& problem;
  const std::vector<Result>& results;
  bool shows_error;
};

// A step that ran on the simulator has no measured time, so its row shows counters.
void print_results(const Comparison& comparison);

}  // namespace course
