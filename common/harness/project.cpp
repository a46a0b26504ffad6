// This file finds the course's source folders. CMake defines COURSE_SOURCE_DIR.

#include "common/harness/project.hpp"

#include <algorithm>

namespace course {

std::filesystem::path course_folder() { return COURSE_SOURCE_DIR; }

std::vector<std::filesystem::path> include_folders() {
  std::vector<std::filesystem::path> folders = {course_folder(),
                                                course_folder() / "common/include"};
  std::error_code absent;
  for (const std::filesystem::path& chapter :
       std::filesystem::directory_iterator(course_folder(), absent)) {
    if (is_directory(chapter / "lib/include", absent)) folders.push_back(chapter / "lib/include");
  }
  std::ranges::sort(folders);
  return folders;
}

}  // namespace course
