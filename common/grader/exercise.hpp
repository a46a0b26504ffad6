#pragma once

// This file describes an exercise, and reads it from its files. An exercise has a starter, which is
// the source file that the learner completes. Beside the starter is its description, an .ini file
// whose keys docs/instructors.md lists. A challenge is an exercise that awards medals for speed.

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
  // A part is one function that the learner's file must define.
  struct Part {
    std::string function;
    std::vector<Budget> budgets = {};
  };

  // An answer earns a medal by reaching a time. That time lies between the times of the worked
  // steps `slower` and `faster`. If `ms` is set, the time is instead that estimate on an H100.
  struct Medal {
    std::string name;
    std::string slower = {}, faster = {};
    std::optional<double> ms = {};
    std::vector<Budget> budgets = {};  // The answer must meet these budgets too, at the timed size.
  };

  std::string name, title;
  std::string lesson;  // After a failure, the learner is sent to this heading of the lesson.
  std::filesystem::path description, starter, solution;
  std::filesystem::path kind;  // This file defines the exercise's kind: see kind.hpp.
  // This is true for an instructor's kind, which the examiner must compile.
  bool has_own_kind = false;
  Where where = kGpu;
  // This is true if an array may start at any element of an allocation.
  bool starts_anywhere = false;
  std::vector<Part> parts;
  std::vector<std::string> hints;
  // This is true if the exercise was added after the first release. An instructor's exercise of the
  // same name then replaces it.
  bool is_new = false;

  std::string size;                     // If this size is set, it replaces the kind's timed size.
  std::vector<std::string> more_sizes;  // The answer must be right at these sizes too.
  std::vector<std::filesystem::path> worked_steps;
  std::vector<Medal> medals;  // The lowest medal comes first.
  double points = 1;          // A pass earns this many points.
  bool cpu_may_help = false;  // This is true if host code may do some of the work.

  std::string budget_size;  // If this size is set, the budgets are checked at it.
  // If this names a kernel of the starter, that kernel must do all the work.
  std::string given_kernel;

  bool is_challenge() const { return !medals.empty(); }
  bool has_medal_times() const {
    return std::ranges::any_of(medals, [](const Medal& medal) { return medal.ms.has_value(); });
  }
  // An instructor may keep the worked answer back from the class.
  bool has_solution() const { return is_regular_file(solution); }
  // timed_beside() returns the files whose times are shown beside the answer's: a challenge's
  // worked steps, or else the worked answer.
  std::vector<std::filesystem::path> timed_beside() const;
};

std::string name_of_file(const std::filesystem::path& file);  // "3_tiled.cu" gives "tiled".

// read_points() throws InputError unless the text is a number of points.
double read_points(const std::string& text);

// page_of() returns the page that has the exercise's `lesson` heading. For a chapter of the course,
// the path is relative to the course's folder.
std::filesystem::path page_of(const std::string& chapter, const Exercise& exercise);

// These functions throw InputError, with the file and the line of the mistake.
Exercise read_exercise(const std::filesystem::path& description);
// exercises_of() returns the course's own exercises of a chapter, with those in its sub-folders.
std::vector<Exercise> exercises_of(const std::string& chapter);
// read_exercises() returns the exercises of one folder, in the order of their file names.
std::vector<Exercise> read_exercises(const std::filesystem::path& folder);

}  // namespace course
