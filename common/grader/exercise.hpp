#pragma once

// An exercise is a starter and, beside it, an .ini file that describes it: see docs/instructors.md.

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/grader/budget.hpp"
#include "common/harness/project.hpp"
#include "common/harness/step.hpp"

namespace course {

struct Exercise {
  // One function that the learner's file must define.
  struct Part {
    std::string function;
    std::vector<Budget> budgets = {};
  };

  // It is for a time between those of two worked steps, or else for a given estimate on an H100.
  struct Medal {
    std::string name;
    std::string slower = {}, faster = {};
    std::optional<double> ms = {};
    std::vector<Budget> budgets = {};  // It needs these too. They are read at the timed size.
  };

  std::string name, title;
  std::string lesson;  // The heading of the lesson to read again.
  std::filesystem::path description, starter, solution;
  std::filesystem::path kind;  // The file that defines it.
  bool has_own_kind = false;   // An instructor's, which has yet to be compiled.
  Where where = kGpu;
  bool starts_anywhere = false;  // Whether an array may start at any element of an allocation.
  std::vector<Part> parts;
  std::vector<std::string> hints;
  bool is_new = false;  // Since the first release. It gives way to an instructor's own.

  std::string size;                     // At which it is timed, if not at its kind's.
  std::vector<std::string> more_sizes;  // At which it must be right.
  std::vector<std::filesystem::path> worked_steps;
  std::vector<Medal> medals;  // The lowest first.
  double points = 1;          // For passing.
  bool cpu_may_help = false;  // Whether host code may do some of the work that kernels are for.

  std::string budget_size;   // At which the counters are read, if not at its kind's.
  std::string given_kernel;  // The starter's kernel that must do all the work, if any.

  bool is_challenge() const { return !medals.empty(); }
  bool has_medal_times() const {
    return std::ranges::any_of(medals, [](const Medal& medal) { return medal.ms.has_value(); });
  }
  bool has_solution() const { return is_regular_file(solution); }  // It may have been kept back.
  std::vector<std::filesystem::path> timed_beside() const;  // The worked steps, or the solution.
};

std::string name_of_file(const std::filesystem::path& file);  // "3_tiled.cu" gives "tiled".

double read_points(const std::string& text);  // Throws InputError.

// The page of a chapter that has the exercise's heading, from the top of the project.
std::filesystem::path page_of(const std::string& chapter, const Exercise& exercise);

// These throw InputError, with the file and the line.
Exercise read_exercise(const std::filesystem::path& description);
std::vector<Exercise> exercises_of(
    const std::string& chapter);  // The course's own, of all its parts.
std::vector<Exercise> read_exercises(
    const std::filesystem::path& folder);  // In order of file name.

}  // namespace course
