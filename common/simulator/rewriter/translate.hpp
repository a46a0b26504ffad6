#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace course::sim {

struct Source {
  std::filesystem::path file;
  std::vector<std::filesystem::path> include_folders = {};
  std::vector<std::string> defines = {};  // NAME or NAME=VALUE

  std::string macros() const;  // Those as #define lines.
};

// The text of a file, after a #line that keeps its name in messages wherever the text is put.
std::string read_source(const std::filesystem::path& path);

// Rewrites a .cu file into `output`, and those of its headers that need it into files beside that.
// A header is found in an include folder or, if its name is in quotes, beside the file that names
// it. Returns every file that was read.
std::vector<std::filesystem::path> translate(const Source& source,
                                             const std::filesystem::path& output,
                                             bool watch_locals = true);

}  // namespace course::sim
