#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/grader/examine.hpp"
#include "common/grader/exercise.hpp"
#include "common/grader/marks.hpp"
#include "common/support/error.hpp"
#include "common/support/table.hpp"

namespace course {

struct Grade {
  static Grade of_missing(const std::string& file) {
    return {{{Topic::kBuilds, Mark::kNo, "there is no file " + file}}};
  }

  std::vector<Mark> marks;
  Results results = {};               // The simulator's, or the CPU's.
  std::optional<Ladder> ladder = {};  // The one that a medal goes by.
  std::string medal = {};
  std::string printed = {};                    // By the learner's code.
  std::string trouble = {};                    // Why there is no grade, if there is none.
  std::vector<std::string> failed_cases = {};  // These are names for --case.
  bool is_of_one_case = false;

  bool has_no_fault() const;
  bool passed() const { return has_no_fault() && !is_of_one_case; }
  ExitStatus status() const {
    return has_no_fault() ? kSuccess : trouble.empty() ? kWrongResult : kBadInput;
  }
  std::optional<bool> has_passed(Topic topic) const;  // Nothing if it was not judged.
  std::string reason() const;                         // The first that it failed for.
  std::string to_text(bool in_colour = true) const;
};

// One row of a CSV file of marks, and its header.
Table::Row mark_columns();
Table::Row mark_row(const std::string& chapter, const Exercise& exercise, const std::string& file,
                    std::uint64_t seed, const Grade& grade, const std::string& same_as);
std::string points_to_text(double points);

// Has the simulator's examiner judge the file, and then the GPU's, if COURSE_GPU_EXAMINER names
// one. Trouble that is not the answer's fault is an InputError.
Grade grade(const Exercise& exercise, const Request& request, const SheetWatcher& watch = {});

}  // namespace course
