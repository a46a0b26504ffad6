#pragma once

// The times that a learner's answers to one exercise have had.

#include <filesystem>
#include <string>
#include <vector>

namespace course {

struct Try {
  std::string answer;     // The fingerprint of its text.
  std::string condition;  // The size and the GPU.
  double ms = 0;
};

// Keeps a try. Returns those before it that had other text under the same condition, oldest first.
std::vector<Try> record_try(const std::filesystem::path& file, const Try& latest);

}  // namespace course
