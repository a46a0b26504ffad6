#pragma once

// This file refuses an answer that includes the course's own solution instead of solving the
// exercise.

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "common/grader/exercise.hpp"

namespace course {

// find_borrowed_work() returns a message that names the forbidden file, if the answer includes one.
// `headers` are the files that the compiler really read, so the spelling of an #include does not
// matter.
std::optional<std::string> find_borrowed_work(const Exercise& exercise,
                                              const std::filesystem::path& answer,
                                              const std::set<std::filesystem::path>& headers);

}  // namespace course
