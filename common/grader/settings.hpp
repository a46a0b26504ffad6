#pragma once

// This file reads the lines of an exercise's .ini file. exercise.cpp gives the keys their meaning.

#include <filesystem>
#include <string>
#include <vector>

namespace course {

struct Setting {
  int line;
  std::string key, value;
};

// read_settings() returns the file's "key = value" lines, in order. It throws InputError.
std::vector<Setting> read_settings(const std::filesystem::path& path);

}  // namespace course
