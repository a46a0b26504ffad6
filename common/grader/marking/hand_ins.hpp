#pragma once

// This file lists all the files that one student has handed in, inside any folders and archives.
// The originals are never changed.

#include <filesystem>
#include <string>
#include <vector>

#include "common/grader/marking/students.hpp"

namespace course {

struct SubmittedFile : Upload {
  // If the file cannot be read, this says why. The text is meant to follow the file's name.
  std::string problem = {};
  // This is true for an archive or a folder that cannot be read, which may hide an answer.
  bool may_hold_others = false;
};

// files_handed_in() returns the student's files. Each `name` is a path from the top of the hand-in,
// in which an archive counts as a folder. Archives are unpacked into `scratch`.
std::vector<SubmittedFile> files_handed_in(const std::vector<Upload>& uploads,
                                           const std::filesystem::path& scratch);

}  // namespace course
