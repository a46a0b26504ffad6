#pragma once

// This file keeps the history of a learner's times for one exercise. A try is one graded version of
// the answer.

#include <filesystem>
#include <string>
#include <vector>

namespace course {

struct Try {
  std::string answer;     // This is the fingerprint (a hash) of the answer's text.
  std::string condition;  // This names the size and the GPU.
  double ms = 0;
};

// record_try() adds a try to the file. It returns the earlier tries that have a different text and
// the same condition, oldest first.
std::vector<Try> record_try(const std::filesystem::path& file, const Try& latest);

}  // namespace course
