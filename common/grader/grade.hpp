#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/grader/exercise.hpp"
#include "common/grader/marks.hpp"
#include "common/support/error.hpp"
#include "common/support/table.hpp"

namespace course {

struct SuddenEnd {
  std::string cause;  // In the system's words.
  bool was_before_the_answer, was_at_a_limit;
};

struct Grade {
  static Grade of_missing(const std::string& file) {
    return {{{Topic::kBuilds, Mark::kNo, "there is no file " + file}}};
  }

  std::vector<Mark> marks;
  Figures figures = {};
  std::string printed = {};  // By the learner's code.
  std::optional<SuddenEnd> sudden_end = {};
  std::string trouble = {};  // Why there is no grade, if there is none.

  bool passed() const { return reason().empty(); }
  ExitStatus status() const {
    return passed() ? kSuccess : trouble.empty() ? kWrongResult : kBadInput;
  }
  std::string reason() const;             // The first that it failed for.
  std::string result(Topic topic) const;  // "yes", "no", or "" if it was not judged.
  std::string to_text(bool in_colour = true) const;
};

// One row of a CSV file of marks, and its header.
Table::Row mark_columns();
Table::Row mark_row(const std::string& chapter, const Exercise& exercise, const std::string& file,
                    std::uint64_t seed, const Grade& grade, const std::string& same_as);
std::string points_to_text(double points);

// Has one examiner judge a file. A sudden end counts against `topic`. Throws InputError.
void examine(const std::filesystem::path& examiner, Topic topic, const Request& request,
             Grade& grade);

// Has the simulator's examiner judge the file, and then the GPU's, if COURSE_GPU_EXAMINER names
// one. Trouble that is not the answer's fault is an InputError.
Grade grade(const Exercise& exercise, const Request& request);

}  // namespace course
