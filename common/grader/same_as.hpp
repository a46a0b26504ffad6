#pragma once

// This file fills in the column same_as of the marks. The column says whether an answer equals a
// file of the course or another student's answer, apart from comments, spacing and names. It is a
// note for the instructor, and does not change the mark, because a short exercise has few right
// answers.

#include <filesystem>
#include <string>
#include <vector>

#include "common/grader/exercise.hpp"

namespace course {

struct AuthoredAnswer {
  std::string author;
  const Exercise* exercise;
  std::filesystem::path file;  // A file that is empty or cannot be read matches no other file.
};

// same_as() returns one cell for each answer. The cell names the matching file of the course, or
// else the other authors of the same code. It is empty if nothing matches.
std::vector<std::string> same_as(const std::vector<AuthoredAnswer>& answers);

}  // namespace course
