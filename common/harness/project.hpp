#pragma once

// The course's own source. A program that has been installed elsewhere may not find it.

#include <filesystem>
#include <vector>

namespace course {

std::filesystem::path course_folder();
std::vector<std::filesystem::path> include_folders();

}  // namespace course
