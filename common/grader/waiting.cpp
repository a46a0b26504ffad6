// This file draws the progress bar of a long run, and says which medal the run is checking.

#include "common/grader/waiting.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "common/support/text.hpp"

namespace course {

void WaitingDisplay::show(const ExaminerState& state) {
  if (!state.pending_medal.empty() && state.results.ladder && !has_announced_medal_)
    announce_medal(state);
  if (state.percent_done) draw_bar(state);
}

void WaitingDisplay::announce_medal(const ExaminerState& state) {
  const Ladder& ladder = *state.results.ladder;
  line_.reset();
  fmt::print(stderr, "{}\n",
             wrap(fmt::format("The estimate is {} {}, which is worth {}. A medal needs the right "
                              "result at that size, so that is checked now. --quick leaves it out.",
                              sim::about(ladder.ms), ladder.condition, state.pending_medal)));
  has_announced_medal_ = true;
}

// On a terminal, the bar is redrawn in place. A log file cannot be redrawn, so it gets one line for
// each quarter of a medal's run.
void WaitingDisplay::draw_bar(const ExaminerState& state) {
  // The bar is this many characters wide.
  constexpr int kWidth = 25;
  const int percent = *state.percent_done;
  const std::string bar =
      fmt::format("[{:{}}] {:3}%  checking size {}", std::string(percent * kWidth / 100, '#'),
                  kWidth, percent, state.case_id.size);
  const std::optional<LargeSizes>& checked = state.results.large_sizes;
  if (isatty(STDERR_FILENO)) {
    if (std::exchange(latest_bar_, bar) != bar) line_.emplace(bar);
  } else if (checked && checked->timed == state.case_id.size && percent / 25 > quarters_logged_) {
    quarters_logged_ = percent / 25;
    fmt::print(stderr, "  {}\n", bar);
  }
}

}  // namespace course
