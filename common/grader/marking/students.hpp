#pragma once

// This file works out who is in a class, and what each student has handed in, from the names in the
// folder of hand-ins.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace course {

// An upload is a file, an archive or a folder that a student has handed in.
struct Upload {
  // This is the student's name for it. It is empty for a student's whole folder.
  std::filesystem::path name;
  std::filesystem::path stored;  // The grader reads it at this path.
  std::filesystem::path shown;   // Messages show this path, which may lead into an archive.
};

using Students = std::map<std::string, std::vector<Upload>>;

// students_in() returns each student's uploads. `hand_ins` is a folder or an archive, and each
// sub-folder or archive in it is one student. In a flat download from Canvas or Moodle, all files
// are in one folder, and each file's name gives its student. An archive is unpacked into `scratch`.
// It throws InputError.
Students students_in(const std::filesystem::path& hand_ins, const std::filesystem::path& scratch);

}  // namespace course
