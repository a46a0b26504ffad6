#pragma once

// add_with_headers() finds all the headers that a source file depends on.

#include <filesystem>
#include <set>
#include <vector>

namespace course {

// This function adds `file` to `files`, with every header that it includes directly or indirectly.
// It looks for a header beside the file that includes it, and in each of `folders`.
void add_with_headers(const std::filesystem::path& file,
                      const std::vector<std::filesystem::path>& folders,
                      std::set<std::filesystem::path>& files);

}  // namespace course
