#pragma once

// This file runs one case again after the grade is decided, to show what happens inside a kernel.
// The option --show prints variables. The option --report records a playback of one block for the
// web page.

#include "common/grader/examiner_process.hpp"

namespace course {

// `steps` should be a fresh copy of the answer. Both functions use the case that --case names, if
// any. Otherwise, show_variables prefers a case with a wrong result, and then one with an error.
// record_playback prefers a case with a finding, and then one with a wrong result. If no case has
// failed, each function uses the smallest case that has something to show.
void show_variables(const Task& task, const std::vector<Step>& steps);
void record_playback(const Task& task, const std::vector<Step>& steps);

}  // namespace course
