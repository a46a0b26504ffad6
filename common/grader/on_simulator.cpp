// This file gives the order in which an answer with kernels is examined on the simulator. The
// answer is built, run at small sizes, held to its budgets, and then run at large sizes and
// estimated. The cheap checks come first, and a failure skips the later checks. Start reading at
// examine_kernels().

#include <future>

#include "common/grader/cases.hpp"
#include "common/grader/efficiency.hpp"
#include "common/grader/estimates.hpp"
#include "common/grader/inspection.hpp"
#include "common/grader/kernels.hpp"
#include "common/grader/large_sizes.hpp"
#include "common/grader/limits.hpp"
#include "common/grader/picture.hpp"
#include "common/grader/writers.hpp"
#include "common/support/files.hpp"

namespace course {
namespace {

void check_small_sizes_and_budgets(const Task& task, Examination& examination) {
  // nvdisasm disassembles the kernels in the background, while the later cases run.
  std::future<void> listing;
  examination.check_small_sizes([&] { listing = sim::start_listing_plugins(); });
  if (!task.state.results.is_right_and_safe()) return;

  if (listing.valid()) listing.wait();
  {
    const AllowLargeFiles large_files;
    sim::list_launched_kernels();
  }
  const std::vector<sim::Report> counted = check_budgets(task, examination, examination.steps());
  check_launches_at_timed_size(task, examination, counted);
}

void check_for_pass(const Task& task, const Plugin& answer) {
  if (task.state.results.has_no_fault() && !task.request.quick)
    check_affordable_sizes(task, answer);
}

void try_on_picture(const Task& task, const Plugin& answer) {
  if (task.wants_picture() && task.state.results.has_no_fault())
    run_on_picture(task, load_fresh_copy(answer, task.state).back());
}

// An answer that has only missed a budget gets its estimate too.
void estimate(const Task& task, const std::vector<Step>& steps) {
  if (!task.state.results.is_right_and_safe()) return;
  const AllowLargeFiles large_files;
  task.state.begin(Activity::kEstimating);
  task.page_report.launches = add_estimates(task, steps).launches;
}

// For a challenge, the estimate comes first. The slow run at the timed size is needed only if the
// estimate earns a medal.
void finish_challenge(const Task& task, const Plugin& answer, const std::vector<Step>& steps) {
  const Request& request = task.request;
  const Results& results = task.state.results;
  estimate(task, steps);
  if (results.has_no_fault() && results.ladder && is_for_a_medal(task.exercise, request) &&
      !request.quick && !request.gpu_checks_medal)
    task.state.pending_medal = results.ladder->medal(task.exercise);
  check_for_pass(task, answer);
  if (results.has_no_fault() && !task.state.pending_medal.empty()) check_timed_size(task, answer);
  try_on_picture(task, answer);
}

// For an ordinary exercise, the estimate comes last, because the grade does not depend on it.
void finish_exercise(const Task& task, const Plugin& answer, const std::vector<Step>& steps) {
  check_for_pass(task, answer);
  try_on_picture(task, answer);
  estimate(task, steps);
}

void check_all_cases(const Task& task, const Plugin& answer, Examination& examination) {
  check_small_sizes_and_budgets(task, examination);
  if (task.exercise.is_challenge()) {
    finish_challenge(task, answer, examination.steps());
  } else {
    finish_exercise(task, answer, examination.steps());
  }
}

// inspect_answer() runs cases again to help the learner debug. Nothing here changes the grade.
void inspect_answer(const Task& task, const Plugin& answer, const std::vector<Step>& steps) {
  if (wants_writer(task, steps)) {
    EntryWatcher watcher;
    find_writer(task, load_to_inspect(answer, task.state), watcher);
  }
  if (!task.request.inspection.shows.empty())
    show_variables(task, load_to_inspect(answer, task.state));
  if (!task.request.report.empty()) record_playback(task, load_to_inspect(answer, task.state));
}

}  // namespace

void examine_kernels(const Task& task) {
  const Plugin answer(task.exercise, task.kind, task.request.source);
  accept_build(task, answer, answer.build());
  Examination examination(task, load_answer(answer, task.state));
  if (task.request.only_case.empty()) {
    check_all_cases(task, answer, examination);
  } else {
    check_only_case(task, examination);
  }
  inspect_answer(task, answer, examination.steps());
  if (task.request.report.empty()) return;
  const AllowLargeFiles large_files;
  write_file(task.request.report,
             to_page(task.request.source.filename().string(), task.page_report));
}

}  // namespace course
