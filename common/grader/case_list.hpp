#pragma once

// This file lists the test cases on which an answer is run, and chooses the size at which it is
// timed.

#include "common/grader/exercise.hpp"
#include "common/grader/kind.hpp"
#include "common/grader/request.hpp"

namespace course {

// A test case is one run of one function, on one problem of one size.
struct TestCase {
  const Problem& problem;
  Shape shape;
  Step step;
  // If this is set, that operand starts one element into its allocation. The inputs are numbered
  // first, and then the output.
  std::optional<std::size_t> shifted_operand = {};
};

// small_cases() returns the small cases. Most of their sizes are ragged, which means that they do
// not fill whole tiles.
std::vector<TestCase> small_cases(const Exercise& exercise, const Kind& kind,
                                  const std::vector<Step>& steps);

// timed_size() returns the exercise's timed size. A pass and a medal depend on this size, whatever
// --size says.
Shape timed_size(const Kind& kind, Where where);

// requested_size() returns the size at which the speed is shown: that of --size, or else the timed
// size. It throws InputError if --size cannot be run.
Shape requested_size(const Kind& kind, Where where, const Request& request);

}  // namespace course
