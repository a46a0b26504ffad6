// The cheap tests come first, and the first that fails ends the examination.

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
  std::future<void> listing;  // nvdisasm works during the later trials.
  examination.check_small_sizes([&] { listing = sim::start_listing_plugins(); });
  if (!task.sheet.results.is_right_and_safe()) return;

  if (listing.valid()) listing.wait();
  {
    const RoomForFiles room;
    sim::list_launched_kernels();
  }
  const std::vector<sim::Report> counted = check_budgets(task, examination, examination.steps());
  check_launches_at_timed_size(task, examination, counted);
}

void check_for_pass(const Task& task, const Plugin& answer) {
  if (task.sheet.results.has_no_fault() && !task.request.quick)
    check_affordable_sizes(task, answer);
}

void try_on_picture(const Task& task, const Plugin& answer) {
  if (task.wants_picture() && task.sheet.results.has_no_fault())
    run_on_picture(task, load_afresh(answer, task.sheet).back());
}

// An answer that has only missed a budget gets its estimate too.
void estimate(const Task& task, const std::vector<Step>& steps) {
  if (!task.sheet.results.is_right_and_safe()) return;
  const RoomForFiles room;
  task.sheet.begin(Activity::kEstimating);
  task.shown.launches = add_estimates(task, steps).launches;
}

// The estimate comes first, since it tells whether there is a medal to wait for.
void finish_challenge(const Task& task, const Plugin& answer, const std::vector<Step>& steps) {
  const Request& request = task.request;
  const Results& results = task.sheet.results;
  estimate(task, steps);
  if (results.has_no_fault() && results.ladder && is_for_a_medal(task.exercise, request) &&
      !request.quick && !request.gpu_checks_medal)
    task.sheet.medal_at_stake = results.ladder->medal(task.exercise);
  check_for_pass(task, answer);
  if (results.has_no_fault() && !task.sheet.medal_at_stake.empty()) check_timed_size(task, answer);
  try_on_picture(task, answer);
}

// The estimate comes last, since the grade stands without it.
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

void look_inside(const Task& task, const Plugin& answer, const std::vector<Step>& steps) {
  if (wants_writer(task, steps)) {
    EntryWatcher watcher;
    find_writer(task, load_to_inspect(answer, task.sheet), watcher);
  }
  if (!task.request.inspection.shows.empty())
    show_variables(task, load_to_inspect(answer, task.sheet));
  if (!task.request.report.empty()) record_playback(task, load_to_inspect(answer, task.sheet));
}

}  // namespace

void examine_kernels(const Task& task) {
  const Plugin answer(task.exercise, task.kind, task.request.source);
  accept_build(task, answer, answer.build());
  Examination examination(task, load_answer(answer, task.sheet));
  if (task.request.only_case.empty()) {
    check_all_cases(task, answer, examination);
  } else {
    check_only_case(task, examination);
  }
  look_inside(task, answer, examination.steps());
  if (task.request.report.empty()) return;
  const RoomForFiles room;
  write_file(task.request.report, to_page(task.request.source.filename().string(), task.shown));
}

}  // namespace course
