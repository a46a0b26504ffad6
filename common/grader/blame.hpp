#pragma once

// This file decides whether the learner is at fault when an answer does not build, or when the
// examiner exits early. The cause may also be a broken compiler or a lack of memory.

#include "common/grader/examine.hpp"
#include "common/grader/exercise.hpp"

namespace course {

// If the failure points at no line of the answer, this function examines the worked answer in the
// same way. If the fault is not the learner's, the function throws InputError with the cause, and
// the answer gets no grade.
void require_learner_at_fault(const std::filesystem::path& examiner, const Exercise& exercise,
                              const Request& request, const ExaminerOutput& answer);

}  // namespace course
