#pragma once

// A plan is the list of work that a command line asks for. The runner makes the whole plan first,
// so that it can refuse a bad request before any work starts.

#include <vector>

#include "common/runner/chapter.hpp"

namespace course {

// A Task is one experiment, with the steps and sizes that were chosen from it.
struct Task {
  const Experiment* experiment;
  std::vector<const Step*> steps;
  std::vector<Shape> sizes;  // This is empty if the experiment needs a GPU and there is none.
};

// This function returns the size at which the steps really run. If `size` would take minutes on the
// simulator, the steps run at a small size, and `size` is only estimated.
Shape size_to_run(const Task& task, const Shape& size, const Options& options);

std::vector<Task> make_plan(const Chapter& chapter, const Options& options);

}  // namespace course
