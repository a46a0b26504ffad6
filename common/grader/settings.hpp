#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace course {

struct Setting {
  int line;
  std::string key, value;
};

// The lines of "key = value" in an exercise's .ini file, in order. Throws InputError.
std::vector<Setting> read_settings(const std::filesystem::path& path);

}  // namespace course
