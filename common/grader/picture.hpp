#pragma once

#include "common/grader/examiner_process.hpp"

namespace course {

// Puts the request's picture, or the test card, through an answer that has passed.
void transpose_picture(const Task& task, const Step& answer, MarkSheet& sheet);

}  // namespace course
