#pragma once

// The column same_as: whether an answer is a file that came with the course, or somebody else's
// answer, apart from comments, spacing and names. It is a note for the instructor, and no verdict:
// a short exercise has few right answers.

#include <filesystem>
#include <string>
#include <vector>

#include "common/grader/exercise.hpp"

namespace course {

struct Authored {
  std::string author;
  const Exercise* exercise;
  std::filesystem::path file;  // One that is empty or cannot be read is the same as nothing.
};

// The cell of each answer: a shipped file's path, or else the other authors, or else nothing.
std::vector<std::string> same_as(const std::vector<Authored>& answers);

}  // namespace course
