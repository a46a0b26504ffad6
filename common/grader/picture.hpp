#pragma once

// This file runs a right answer on a picture, so that the learner can see what the code does.

#include "common/grader/examiner_process.hpp"

namespace course {

// run_on_picture() runs the answer on the picture, if the task asks for one and the answer has no
// fault so far.
void run_on_picture(const Task& task, const Step& answer);

}  // namespace course
