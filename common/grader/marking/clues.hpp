#pragma once

// What a handed-in file's name, folders and text say about which exercise it answers.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/grader/catalogue.hpp"
#include "common/grader/marking/hand_ins.hpp"

namespace course {

enum class Naming {
  kExact,     // tiled.cu, 3_Tiled.cu, tiled (1).cu or tiled.cu.txt
  kContains,  // ann_tiled_final.cu
  kUnrelated,
};

class Clues {
 public:
  Clues(HandedFile handed, const std::vector<ChapterExercises>& chapters);

  Naming naming(const Exercise& exercise) const;
  bool has_name_of(const Exercise& exercise) const;  // With nothing after it.
  bool mentions(const std::string& identifier) const { return identifiers_.contains(identifier); }
  bool mentions_function_of(const Exercise& exercise) const;
  bool mentions_one_like(const Exercise& exercise) const;  // transpose_x is like transpose_tiled.
  bool is_starter_of(const Exercise& exercise) const;      // Whatever has become of its comments.

  HandedFile file;
  std::string extension;       // In lower case. That of tiled.cu.txt is ".cu".
  bool is_source = false;      // Whether that is C++'s or CUDA's.
  bool is_in_my = false;       // Whether it is under a folder my/.
  bool is_an_old_try = false;  // A copy that ./course reset or a challenge has kept.
  std::string chapter_folder;  // The innermost folder that has exactly a chapter's name.
  std::optional<int>
      number_hint;   // The number that starts the innermost folder such as 03_homework.
  std::string code;  // Without comments and spacing. Empty if it is not text.

 private:
  void read_code();

  std::string stem_;  // In lower case, with one _ between its words.
  std::set<std::string> identifiers_;
};

// The clues of a student's files. If they have handed in the course's own files with their work,
// those are left out: its worked steps earn no marks.
std::vector<Clues> clues_in(const std::vector<HandedFile>& files,
                            const std::vector<ChapterExercises>& chapters);

}  // namespace course
