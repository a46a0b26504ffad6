#pragma once

// This file declares the commands check, mark, list, hint, solution and reset of `./course`, and
// their options. Each command's function returns the exit status.

#include <cstdint>
#include <string>
#include <vector>

#include "common/simulator/simulator.hpp"

namespace course {

struct ExerciseOptions {
  std::string chapter, exercise;
  std::string my;             // This is the learner's folder.
  std::string own_exercises;  // This is a folder of an instructor's own exercises.

  // These options are for `mark`.
  std::string hand_ins, totals, gradescope;
  std::vector<std::string> points;  // Each is EXERCISE=POINTS.
  std::size_t jobs = 0;

  // These options are for `check`. The command `mark` also takes `csv`, `seed` and `unconfined`.
  std::vector<std::string> files;
  std::string csv, picture, out, size, report, only_case;
  sim::InspectionOptions inspection;
  std::string gpu = "h100";
  std::uint64_t seed = 1;
  bool all = false, watch = false, profile = false, unconfined = false, quick = false;
};

int check_exercises(const ExerciseOptions& options);
int mark_class(const ExerciseOptions& options);
int list_exercises(const ExerciseOptions& options);
int give_hint(const ExerciseOptions& options);
int show_solution(const ExerciseOptions& options);
int reset_exercise(const ExerciseOptions& options);

}  // namespace course
