#pragma once

// The chapters' tests use these functions to test their exercises.

#include <string>
#include <utility>
#include <vector>

#include "common/testing/testing.hpp"

namespace course::testing {

// This function checks each exercise of a chapter: the starter must compile and fail, the solution
// must pass, and there must be hints. Only the first solution is graded at the large sizes, unless
// COURSE_TEST_ALL_SIZES is set. In the gpu build, the function checks that each solution is right
// on the GPU.
void check_exercises(const std::string& chapter);

// The large sizes take seconds, so a test leaves them out unless it is about them.
enum class Sizes { kSmall, kAll };

// grade_edited() grades an edited copy of one of the chapter's files. Each edit replaces the first
// occurrence of its first string by its second.
using Edits = std::vector<std::pair<std::string, std::string>>;
Finished grade_edited(const std::string& chapter, const std::string& exercise,
                      const std::string& file, const Edits& edits, Sizes sizes = Sizes::kSmall);

// This function checks that the answer failed, and that its grade mentions `advice`.
void check_mistake(const Finished& grade, const std::string& advice);

}  // namespace course::testing
