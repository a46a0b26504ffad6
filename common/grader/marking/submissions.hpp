#pragma once

// This file finds and grades the submissions of a class. A submission is one student's answer to
// one exercise.

#include <functional>
#include <string>
#include <vector>

#include "common/grader/catalogue.hpp"
#include "common/grader/grade.hpp"
#include "common/grader/marking/students.hpp"

namespace course {

struct Submission {
  std::string student;
  const ChapterExercises* chapter;
  const Exercise* exercise;
  std::filesystem::path file = {};  // This is empty if no answer was found.
  std::string shown_file = {};
  std::string marked_from = {};    // This is a hash of everything that decides the mark.
  std::string grading_error = {};  // If the answer could not be chosen, this says why.
  std::string same_as = {};

  Table::Row key() const { return {student, chapter->name, exercise->name}; }
  bool is_missing() const { return file.empty() && grading_error.empty(); }
};

// collect_submissions() returns a submission for each student and each exercise that the options
// name. If the options name no chapter, the chapters that nobody has handed in are left out.
// Unpacked files are kept in `scratch`.
std::vector<Submission> collect_submissions(const Students& students,
                                            const std::vector<ChapterExercises>& chapters,
                                            const ExerciseOptions& options,
                                            const std::filesystem::path& scratch);

Grade grade_submission(const Submission& submission, const ExerciseOptions& options);

// grade_submissions() grades several submissions at once, and prints a line for each. `take`
// receives each grade, and is never called by two threads at once.
void grade_submissions(const std::vector<Submission>& submissions, const ExerciseOptions& options,
                       const std::function<void(const Submission&, const Grade&)>& take);

}  // namespace course
