#pragma once

// This file chooses which of a student's files is the answer to an exercise. A student never fails
// because a file was overlooked: if the choice is not clear, the instructor is asked.

#include "common/grader/marking/clues.hpp"

namespace course {

// The scope says which chapters exist, and which are being marked.
struct MarkingScope {
  // A student may have handed in work for any of these chapters.
  std::vector<ChapterExercises> known;
  std::set<std::string> marked;  // These are the names of the chapters that are being marked.
  bool is_one_exercise = false;  // If only one exercise is marked, its file may have any name.
};

// choose_answer() returns the answer, or null if there is none. It throws InputError, with a file's
// name, if the choice is not clear.
const SubmittedFile* choose_answer(const std::vector<Clues>& files, const MarkingScope& scope,
                                   const ChapterExercises& chapter, const Exercise& exercise);

}  // namespace course
