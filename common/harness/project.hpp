#pragma once

// These functions locate the course's own source files. If a program has been installed elsewhere,
// the folders may not exist.

#include <filesystem>
#include <vector>

namespace course {

std::filesystem::path course_folder();
// The list has the root, common/include, and each chapter's lib/include.
std::vector<std::filesystem::path> include_folders();

}  // namespace course
