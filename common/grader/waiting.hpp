#pragma once

// This file shows progress while an answer is examined. The text goes to stderr, and is not part of
// the grade.

#include <optional>

#include "common/grader/examiner_state.hpp"
#include "common/support/terminal.hpp"

namespace course {

class WaitingDisplay {
 public:
  WaitingDisplay() { line_.emplace("building and running it"); }

  void show(const ExaminerState& state);

 private:
  void announce_medal(const ExaminerState& state);
  void draw_bar(const ExaminerState& state);

  std::optional<Progress> line_;
  std::string latest_bar_;
  bool has_announced_medal_ = false;
  int quarters_logged_ = -1;
};

}  // namespace course
