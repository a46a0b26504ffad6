#pragma once

#include <filesystem>
#include <set>
#include <vector>

namespace course {

// Adds a file, and each header that it includes, from beside it or from one of the folders.
void add_with_headers(const std::filesystem::path& file,
                      const std::vector<std::filesystem::path>& folders,
                      std::set<std::filesystem::path>& files);

}  // namespace course
