#pragma once

// This file examines an answer in plain C++, which has no kernels. That needs only the C++
// compiler, so the simulator need not be built.

#include "common/grader/examiner_process.hpp"

namespace course {

using PictureTest = void(const Task&, const Step& answer);

// `test_picture` is called last, if the task wants a picture.
void examine_cpu_answer(const Task& task, PictureTest* test_picture);

}  // namespace course
