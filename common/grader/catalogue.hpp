#pragma once

// Finds the chapters and exercises that a command is about. Throws InputError for unknown names.

#include <filesystem>
#include <string>
#include <vector>

#include "common/grader/commands.hpp"
#include "common/grader/my_work.hpp"

namespace course {

struct ChapterExercises {
  std::string name;  // "05_transpose"
  std::filesystem::path my_folder;
  std::vector<Exercise> exercises;

  std::string number() const;  // "05"
  MyWork work_on(const Exercise& exercise) const { return {my_folder, exercise}; }

  const Exercise& named(const std::string& exercise) const;
  const Exercise* next_unsolved() const;  // Null if there is none.
};

// The chapter of the options, or all of them if it names none.
std::vector<ChapterExercises> find_chapters(const ExerciseOptions& options);

// A path as short as it can be from where the user is.
std::string shown(const std::filesystem::path& path);

}  // namespace course
