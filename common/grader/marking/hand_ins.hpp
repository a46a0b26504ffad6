#pragma once

// Finds the answers in a student's folder, however they were packed. It only reads.

#include <filesystem>
#include <vector>

#include "common/grader/catalogue.hpp"

namespace course {

class HandIn {
 public:
  explicit HandIn(std::filesystem::path folder);

  // The answer to one exercise of the chapters that are marked. Empty if there is none. With
  // `any_name`, a lone file will do. Throws InputError if it cannot tell.
  std::filesystem::path answer_to(const std::vector<ChapterExercises>& chapters,
                                  const ChapterExercises& chapter, const Exercise& exercise,
                                  bool any_name) const;

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> sources_;  // From that folder.
  std::string trouble_;
};

}  // namespace course
