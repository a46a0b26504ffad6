#pragma once

// This file finds the chapters and exercises that a command names. Its functions throw InputError
// for an unknown name.

#include <filesystem>
#include <string>
#include <vector>

#include "common/grader/commands.hpp"
#include "common/grader/my_work.hpp"

namespace course {

struct ChapterExercises {
  std::string name;  // An example is "05_transpose".
  std::filesystem::path my_folder;
  std::vector<Exercise> exercises;

  std::string number() const;  // An example is "05".
  MyWork work_on(const Exercise& exercise) const { return {my_folder, exercise}; }

  const Exercise& named(const std::string& exercise) const;
  // next_unsolved() returns null if every exercise is solved.
  const Exercise* next_unsolved() const;
};

// find_chapters() returns the chapter that the options name, or all chapters if they name none.
std::vector<ChapterExercises> find_chapters(const ExerciseOptions& options);

// display_path() returns the path as a message shows it: relative to the current folder, if the
// file is inside that folder.
std::string display_path(const std::filesystem::path& path);

}  // namespace course
