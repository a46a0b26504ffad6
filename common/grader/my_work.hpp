#pragma once

// This file manages the learner's folder, my/, which Git ignores. No function here overwrites an
// answer.

#include <filesystem>
#include <map>
#include <string>

#include "common/grader/exercise.hpp"

namespace course {

// This class stands for one exercise in that folder: the answer, and a small file that records the
// progress.
class MyWork {
 public:
  enum class State { kNotStarted, kStarted, kSolved, kChangedSinceSolved };

  MyWork(const std::filesystem::path& chapter_folder, const Exercise& exercise);

  const std::filesystem::path& file() const { return file_; }
  std::filesystem::path tries_file() const {
    return std::filesystem::path(progress_file_).replace_extension(".tries.csv");
  }
  State state() const;

  // start() copies the starter, unless the answer's file exists. It returns whether it made the
  // copy.
  bool start();
  // reset() restores the starter. It returns the path of the answer's backup, or an empty path if
  // no backup was needed.
  std::filesystem::path reset();
  void record_grade(bool passed, const std::string& graded_text);
  // keep_copy() saves the text in tries/, unless a copy is there already. It returns all of this
  // exercise's copies, by the fingerprint of their text.
  std::map<std::string, std::filesystem::path> keep_copy(const std::string& text);
  int take_hint();  // take_hint() returns how many hints the learner has now had.

 private:
  struct Progress {
    int hints = 0;
    // If the latest grade was a pass, this is the fingerprint (a hash) of the text that passed.
    std::string solved;
  };
  Progress load() const;
  void save(const Progress& progress) const;

  const Exercise& exercise_;
  std::filesystem::path file_, progress_file_;
};

}  // namespace course
