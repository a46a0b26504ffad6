#pragma once

// Chooses, among a student's files, the answer to an exercise. Work that has not been read is never
// failed: where the choice is not clear, the instructor is asked.

#include "common/grader/marking/clues.hpp"

namespace course {

struct Syllabus {
  std::vector<ChapterExercises> known;  // All that a student may have handed in.
  std::set<std::string> marked;         // The names of those that are being marked.
  bool is_one_exercise = false;         // Then a file of any name will do.
};

// Null if there is none. Throws InputError, naming the file, if it cannot tell.
const HandedFile* choose_answer(const std::vector<Clues>& files, const Syllabus& syllabus,
                                const ChapterExercises& chapter, const Exercise& exercise);

}  // namespace course
