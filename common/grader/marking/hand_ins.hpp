#pragma once

// All the files that one student has handed in, however they were packed. The originals are only
// read.

#include <filesystem>
#include <string>
#include <vector>

#include "common/grader/marking/students.hpp"

namespace course {

struct HandedFile : Piece {
  // Why it cannot be read, if it cannot. It goes on from the file's name: "is damaged; ...".
  std::string problem = {};
  bool may_hold_others = false;  // Whether it is such an archive or folder, and not a plain file.
};

// Each `name` is a path from the top of the hand-in, which leads through archives as if they were
// folders. What is unpacked goes to `scratch`.
std::vector<HandedFile> files_handed_in(const std::vector<Piece>& pieces,
                                        const std::filesystem::path& scratch);

}  // namespace course
