#pragma once

// Who is in a class, and what each has handed in, from the names in its folder.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace course {

// A file, an archive or a folder.
struct Piece {
  std::filesystem::path name;    // As the student called it. Empty for their whole folder.
  std::filesystem::path stored;  // Where it can be read.
  std::filesystem::path shown;   // Where the instructor finds it, which may be inside an archive.
};

using Students = std::map<std::string, std::vector<Piece>>;

// `hand_ins` is a folder or an archive. Each sub-folder or archive in it is a student, and so is
// each name in a flat download from Canvas or Moodle. What it unpacks goes to `scratch`. Throws
// InputError.
Students students_in(const std::filesystem::path& hand_ins, const std::filesystem::path& scratch);

}  // namespace course
