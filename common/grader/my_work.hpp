#pragma once

// The learner's folder, my/. Git ignores it, and nothing here ever overwrites an answer.

#include <filesystem>
#include <map>
#include <string>

#include "common/grader/exercise.hpp"

namespace course {

// One exercise in that folder: the answer, and beside it a small file of progress.
class MyWork {
 public:
  enum class State { kNotStarted, kStarted, kSolved, kChangedSinceSolved };

  MyWork(const std::filesystem::path& chapter_folder, const Exercise& exercise);

  const std::filesystem::path& file() const { return file_; }
  std::filesystem::path tries_file() const {
    return std::filesystem::path(progress_file_).replace_extension(".tries.csv");
  }
  State state() const;

  bool start();  // Copies the starter, unless there is a file. Returns whether it did.
  std::filesystem::path reset();  // Returns the backup, if there was anything to keep.
  void record_grade(bool passed, const std::string& graded_text);
  // Adds a copy of the text to tries/, unless it is there. Returns all that are, by fingerprint.
  std::map<std::string, std::filesystem::path> keep_copy(const std::string& text);
  int take_hint();  // Returns how many hints the learner has now had.

 private:
  struct Progress {
    int hints = 0;
    std::string solved;  // The fingerprint of the text that passed, if the latest did.
  };
  Progress load() const;
  void save(const Progress& progress) const;

  const Exercise& exercise_;
  std::filesystem::path file_, progress_file_;
};

}  // namespace course
