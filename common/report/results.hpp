#pragma once

// The table that a run prints.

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

// One problem's steps at one size.
struct Comparison {
  const std::string& title;
  const Problem& problem;
  const std::vector<Result>& results;
  bool shows_error;
};

// For steps that were simulated it shows counters.
void print_results(const Comparison& comparison);

}  // namespace course
