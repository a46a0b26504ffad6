#include "common/grader/inspection.hpp"

#include <algorithm>

#include "common/grader/cases.hpp"

namespace course {
namespace {

// At the very smallest sizes, every index is 0.
std::vector<Trial> cases_worth_a_look(const Task& task, const std::vector<Step>& steps) {
  constexpr std::uint64_t kFewElements = 6;
  const std::vector<Trial> all = ragged_trials(task.exercise, task.kind, steps);
  std::vector<Trial> worth_a_look;
  for (const Trial& trial : all) {
    const Extents extents = trial.problem.extents(trial.shape);
    const Extent& first = extents.inputs.empty() ? extents.output : extents.inputs.front();
    const bool is_tiny = trial.shape == all.front().shape || first.count < kFewElements;
    if (!is_tiny || trial.shape == all.back().shape) worth_a_look.push_back(trial);
  }
  return worth_a_look;
}

struct InspectedCase {
  Place place;
  sim::Report report;
};

// If no case has something to show, this returns the last, which has most blocks.
InspectedCase inspect_case(const Task& task, const std::vector<Step>& steps,
                           std::optional<Place> chosen, const sim::InspectionOptions& options,
                           const std::function<bool(const sim::Report&)>& shows_something) {
  if (!chosen) chosen = task.sheet.results.only_case;
  const std::vector<Trial> trials =
      chosen ? std::vector{case_at(task.kind, steps, *chosen)} : cases_worth_a_look(task, steps);
  InspectedCase inspected;
  for (const Trial& trial : trials) {
    RunPlan plan = plan_for_case(task, trial);
    plan.options.check = false;
    plan.options.simulation.inspection = options;
    plan.options.simulation.inspection.file = task.request.source.lexically_normal();
    inspected = {place_of(task.kind, steps, trial), look_again(task, trial, plan).report};
    if (shows_something(inspected.report)) break;
  }
  return inspected;
}

// Unless the user has chosen a block, the one that wrote the wrong entry is of most interest.
sim::InspectionOptions in_writers_block(sim::InspectionOptions options, const WrongResult& wrong) {
  if (options.block.empty() && wrong.writes) {
    options.block = wrong.writes->block_of_only_launch;
    std::erase_if(options.block, [](char c) { return c == '(' || c == ')'; });
  }
  return options;
}

}  // namespace

void show_variables(const Task& task, const std::vector<Step>& steps) {
  Results& results = task.sheet.results;
  sim::InspectionOptions options = task.request.inspection;
  std::optional<Place> failed;
  if (!results.wrong.empty()) {
    failed = results.wrong.front().place;
    options = in_writers_block(options, results.wrong.front());
  } else if (!results.is_safe()) {
    failed = results.findings.value().place;
  }
  const auto has_every_table = [&](const sim::Report& report) {
    std::vector<bool> has_table(options.shows.size());
    for (const sim::Shown& shown : report.shown) {
      if (shown.kind == sim::Shown::Kind::kTable) has_table.at(shown.show) = true;
    }
    return std::ranges::count(has_table, false) == 0;
  };
  const InspectedCase inspected = inspect_case(task, steps, failed, options, has_every_table);
  results.variables = {inspected.place, sim::describe_shown(options, inspected.report.shown)};
}

void record_playback(const Task& task, const std::vector<Step>& steps) {
  Results& results = task.sheet.results;
  sim::InspectionOptions options{.block = task.request.inspection.block,
                                 .launch = task.request.inspection.launch,
                                 .records_playback = true};
  std::optional<Place> failed;
  if (results.findings && (!results.is_safe() || results.wrong.empty())) {
    failed = results.findings->place;
  } else if (!results.wrong.empty()) {
    failed = results.wrong.front().place;
    options = in_writers_block(options, results.wrong.front());
  }
  const auto has_playback = [](const sim::Report& report) { return !report.playbacks.empty(); };
  InspectedCase inspected = inspect_case(task, steps, failed, options, has_playback);
  if (has_playback(inspected.report)) results.played_back = inspected.place;
  task.shown.playbacks = std::move(inspected.report.playbacks);
}

}  // namespace course
