#pragma once

// This file checks kernels at large sizes on the simulator. The inputs are random. The simulator
// checks the bounds of every access, and every entry of the result is compared with the reference.
// The timed size is the size at which the answer's speed is judged.

#include "common/grader/examiner_process.hpp"

namespace course {

// A pass needs this check. It runs the timed size if that is cheap enough to simulate, and
// otherwise the largest size that is.
void check_affordable_sizes(const Task& task, const Plugin& answer);

// A medal needs this check too, after the one above. It runs the timed size, however long that
// takes.
void check_timed_size(const Task& task, const Plugin& answer);

}  // namespace course
