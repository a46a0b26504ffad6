#pragma once

// This file grades one answer. It is the place to start reading the grader.
//
// The grader never runs a learner's code itself. It sends a Request to an examiner, which is a
// child process (examine.hpp). The examiner builds the answer, runs it on test cases, and sends
// back Results (results.hpp). The grader puts those results into words (wording.hpp), and the lines
// of words make a Grade.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/grader/examine.hpp"
#include "common/grader/exercise.hpp"
#include "common/grader/grade_line.hpp"
#include "common/support/error.hpp"
#include "common/support/table.hpp"

namespace course {

struct Grade {
  static Grade of_missing(const std::string& file) {
    return {{{Topic::kBuilds, GradeLine::kNo, "there is no file " + file}}};
  }

  std::vector<GradeLine> lines;
  Results results = {};               // These come from the simulator, or from the CPU.
  std::optional<Ladder> ladder = {};  // This ladder decides the medal.
  std::string medal = {};
  std::string printed = {};                    // This is what the learner's code printed.
  std::string grading_error = {};              // If the answer could not be graded, this says why.
  std::vector<std::string> failed_cases = {};  // The option --case takes these names.
  bool is_of_one_case = false;

  bool has_no_fault() const;
  bool passed() const { return has_no_fault() && !is_of_one_case; }
  ExitStatus status() const {
    return has_no_fault() ? kSuccess : grading_error.empty() ? kWrongResult : kBadInput;
  }
  // has_passed() returns nothing if the topic was not judged.
  std::optional<bool> has_passed(Topic topic) const;
  std::string reason() const;  // reason() returns the first reason why the answer did not pass.
  std::string to_text(bool in_colour = true) const;
};

// These two functions give the header and one row of a CSV file of marks.
Table::Row mark_columns();
Table::Row mark_row(const std::string& chapter, const Exercise& exercise, const std::string& file,
                    std::uint64_t seed, const Grade& grade, const std::string& same_as);
std::string points_to_text(double points);

// grade() grades the file that the request names. Kernels are examined on the simulator, and then
// on a GPU if COURSE_GPU_EXAMINER names an examiner for it. It throws InputError for a failure that
// is not the answer's fault.
Grade grade(const Exercise& exercise, const Request& request, const StateWatcher& watch = {});

}  // namespace course
