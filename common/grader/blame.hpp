#pragma once

// Whose fault it is when an answer does not build, or the examiner ends early. If it is not the
// learner's, there is no grade: these throw InputError, with the cause.

#include "common/grader/grade.hpp"
#include "common/support/process.hpp"

namespace course {

// Adds the mark for an examiner that did not get to the end of its sheet.
void explain_sudden_end(const Finished& examiner, const MarkSheet& sheet, Topic topic,
                        Grade& grade);

// Where the failure points at no line of the answer, puts the worked one to the same test.
void require_fair_failure(const std::filesystem::path& examiner, Topic topic,
                          const Exercise& exercise, Request request, const Grade& grade);

}  // namespace course
