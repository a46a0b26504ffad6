#pragma once

// This file collects clues about which exercise a student's file answers. The clues come from the
// file's name, its folders and its code.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/grader/catalogue.hpp"
#include "common/grader/marking/hand_ins.hpp"

namespace course {

// This says how a file's name matches an exercise's name. The examples are for the exercise
// `tiled`.
enum class Naming {
  kExact,     // Examples are tiled.cu, 3_Tiled.cu, tiled (1).cu and tiled.cu.txt.
  kContains,  // An example is ann_tiled_final.cu.
  kUnrelated,
};

class Clues {
 public:
  Clues(SubmittedFile handed, const std::vector<ChapterExercises>& chapters);

  Naming naming(const Exercise& exercise) const;
  // has_name_of() returns whether the match is exact, with no suffix such as "(1)" or "copy".
  bool has_name_of(const Exercise& exercise) const;
  bool mentions(const std::string& identifier) const { return identifiers_.contains(identifier); }
  bool mentions_function_of(const Exercise& exercise) const;
  // mentions_one_like() returns whether an identifier starts like the exercise's function, as
  // transpose_x does for transpose_tiled.
  bool mentions_one_like(const Exercise& exercise) const;
  // is_starter_of() returns whether the code equals the starter's, apart from comments and spacing.
  bool is_starter_of(const Exercise& exercise) const;

  SubmittedFile file;
  std::string extension;   // This is in lower case. For tiled.cu.txt, it is ".cu".
  bool is_source = false;  // This is true if the extension is .cpp or .cu.
  bool is_in_my = false;   // This is true if the file is under a folder named my.
  // This is true for a copy that ./course reset or a challenge has kept.
  bool is_an_old_try = false;
  std::string chapter_folder;  // This is the innermost folder that has exactly a chapter's name.
  // This is the leading number of the innermost numbered folder: 3 for 03_homework.
  std::optional<int> number_hint;
  // This is the code without comments and spacing. It is empty if the file is not text.
  std::string code;

 private:
  void read_code();

  // This is the name without extensions, in lower case, with one _ between words.
  std::string stem_;
  std::set<std::string> identifiers_;
};

// clues_in() returns the clues of each of a student's files. If the student has also handed in the
// course's own files, those are left out, so that the worked steps earn no marks.
std::vector<Clues> clues_in(const std::vector<SubmittedFile>& files,
                            const std::vector<ChapterExercises>& chapters);

}  // namespace course
