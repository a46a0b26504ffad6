#pragma once

// Runs one case once more for --show, and for the playback in the page of --report.

#include "common/grader/examiner_process.hpp"

namespace course {

// `steps` should be a fresh copy of the answer. These two choose the case, unless --case has:
//   --show     takes the wrong case, or else the one with an error;
//   a playback takes the case with a finding, or else the wrong one.
// Without a failure, each takes the smallest case that has something to show.
void show_variables(const Task& task, const std::vector<Step>& steps);
void record_playback(const Task& task, const std::vector<Step>& steps);

}  // namespace course
