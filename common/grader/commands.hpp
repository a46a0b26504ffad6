#pragma once

// ./course check, mark, list, hint, solution and reset. Each returns the exit status.

#include <cstdint>
#include <string>
#include <vector>

#include "common/simulator/simulator.hpp"

namespace course {

struct ExerciseOptions {
  std::string chapter, exercise;
  std::string my;             // The learner's folder.
  std::string own_exercises;  // An instructor's folder.

  // For mark.
  std::string hand_ins, totals, gradescope;
  std::vector<std::string> points;  // Each is EXERCISE=POINTS.
  std::size_t jobs = 0;

  // For check, and mark takes the CSV, the seed and `unconfined`.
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
