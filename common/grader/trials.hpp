#pragma once

// At which sizes, and in which circumstances, an answer is run.

#include "common/grader/exercise.hpp"
#include "common/grader/kind.hpp"
#include "common/grader/marks.hpp"

namespace course {

// One run.
struct Trial {
  const Problem& problem;
  Shape shape;
  Step step;
  std::string circumstance = {};  // ", when input 1 starts one element into its allocation"
  bool is_counted = false;
};

std::vector<Trial> ragged_trials(const Exercise& exercise, const Kind& kind,
                                 const std::vector<Step>& steps);

// An answer may keep a kernel for large sizes. This is the same trial, with each side halved for as
// long as it still launches that kernel.
Trial smallest_that_launches(const std::string& kernel, Trial trial);

// The size at which a step's speed is judged. Throws InputError if the request's will not do.
Shape full_size(const Kind& kind, Where where, const Request& request);

}  // namespace course
