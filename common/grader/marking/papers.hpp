#pragma once

// A paper is one student's answer to one exercise.

#include <functional>
#include <string>
#include <vector>

#include "common/grader/catalogue.hpp"
#include "common/grader/grade.hpp"
#include "common/grader/marking/students.hpp"

namespace course {

struct Paper {
  std::string student;
  const ChapterExercises* chapter;
  const Exercise* exercise;
  std::filesystem::path file = {};  // Empty if there is none.
  std::string shown_file = {};
  std::string marked_from = {};  // A fingerprint of all that decides its mark.
  std::string trouble = {};      // Why the answer could not be chosen.
  std::string same_as = {};

  Table::Row key() const { return {student, chapter->name, exercise->name}; }
  bool is_missing() const { return file.empty() && trouble.empty(); }
};

// Of each student for each exercise that the options name. If they name no chapter, those that
// nobody has handed in are left out. The files may be in `scratch`.
std::vector<Paper> collect_papers(const Students& students,
                                  const std::vector<ChapterExercises>& chapters,
                                  const ExerciseOptions& options,
                                  const std::filesystem::path& scratch);

Grade grade_paper(const Paper& paper, const ExerciseOptions& options);

// Grades several at once, and prints a line for each. `take` is called for one at a time.
void grade_papers(const std::vector<Paper>& papers, const ExerciseOptions& options,
                  const std::function<void(const Paper&, const Grade&)>& take);

}  // namespace course
