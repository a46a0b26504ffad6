#pragma once

// Turns the command line into a list of work, so that a bad request is refused before any starts.

#include <vector>

#include "common/runner/chapter.hpp"

namespace course {

struct Task {
  const Experiment* experiment;
  std::vector<const Step*> steps;
  std::vector<Shape> sizes;  // Empty if the experiment needs a GPU and there is none.
};

// On the simulator, a size that would take minutes is only estimated, and a small one is run.
Shape size_to_run(const Task& task, const Shape& size, const Options& options);

std::vector<Task> make_plan(const Chapter& chapter, const Options& options);

}  // namespace course
