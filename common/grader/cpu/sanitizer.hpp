#pragma once

// This file finds bad memory accesses in a CPU answer with AddressSanitizer, as the simulator does
// for a kernel. The sanitizer's library must be the first that a process loads, so the grader
// starts a second examiner for it.

#include "common/grader/examiner_process.hpp"

namespace course {

// under_sanitizer() returns the step, wrapped for the sanitizer. At the step's first bad access,
// the results get a finding that names the array and the line. Then the examiner exits.
Step under_sanitizer(Step step, const Task& task);

}  // namespace course
