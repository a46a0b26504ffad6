#pragma once

// How fast an answer would run, beside the worked ones.

#include "common/grader/marks.hpp"
#include "common/grader/plugin.hpp"
#include "common/simulator/simulator.hpp"

namespace course {

// Adds a mark for each of the steps and, for a challenge, its ladder. Returns their launches.
sim::Report add_estimates(const Exercise& exercise, const Kind& kind, const Request& request,
                          const std::vector<Step>& steps, MarkSheet& sheet);

}  // namespace course
