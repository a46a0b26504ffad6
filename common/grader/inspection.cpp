// This file chooses the case and the block that --show and the playback look at, and runs that
// case.

#include "common/grader/inspection.hpp"

#include <algorithm>

#include "common/grader/cases.hpp"

namespace course {
namespace {

// cases_to_inspect() returns the small cases without the tiniest, in which nearly every index is 0.
std::vector<TestCase> cases_to_inspect(const Task& task, const std::vector<Step>& steps) {
  // A case is tiny if its first array has fewer elements than this.
  constexpr std::uint64_t kFewElements = 6;
  const std::vector<TestCase> all = small_cases(task.exercise, task.kind, steps);
  std::vector<TestCase> worthwhile;
  for (const TestCase& test_case : all) {
    const Extents extents = test_case.problem.extents(test_case.shape);
    const Extent& first = extents.inputs.empty() ? extents.output : extents.inputs.front();
    const bool is_tiny = test_case.shape == all.front().shape || first.count < kFewElements;
    if (!is_tiny || test_case.shape == all.back().shape) worthwhile.push_back(test_case);
  }
  return worthwhile;
}

struct InspectedCase {
  CaseId case_id;
  sim::Report report;
};

// inspect_case() runs the chosen case, or else each small case until one has something to show. If
// none has, the result is the last case, which has the most blocks.
InspectedCase inspect_case(const Task& task, const std::vector<Step>& steps,
                           std::optional<CaseId> chosen, const sim::InspectionOptions& options,
                           const std::function<bool(const sim::Report&)>& shows_something) {
  if (!chosen) chosen = task.state.results.only_case;
  const std::vector<TestCase> test_cases =
      chosen ? std::vector{case_at(task.kind, steps, *chosen)} : cases_to_inspect(task, steps);
  InspectedCase inspected;
  for (const TestCase& test_case : test_cases) {
    RunPlan plan = plan_for_case(task, test_case);
    plan.options.check = false;
    plan.options.simulation.inspection = options;
    plan.options.simulation.inspection.file = task.request.source.lexically_normal();
    inspected = {id_of_case(task.kind, steps, test_case),
                 rerun_for_inspection(task, test_case, plan).report};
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
  Results& results = task.state.results;
  sim::InspectionOptions options = task.request.inspection;
  std::optional<CaseId> failed;
  if (!results.wrong.empty()) {
    failed = results.wrong.front().case_id;
    options = in_writers_block(options, results.wrong.front());
  } else if (!results.is_safe()) {
    failed = results.findings.value().case_id;
  }
  const auto has_every_table = [&](const sim::Report& report) {
    std::vector<bool> has_table(options.shows.size());
    for (const sim::Shown& shown : report.shown) {
      if (shown.kind == sim::Shown::Kind::kTable) has_table.at(shown.show) = true;
    }
    return std::ranges::count(has_table, false) == 0;
  };
  const InspectedCase inspected = inspect_case(task, steps, failed, options, has_every_table);
  results.variables = {inspected.case_id, sim::describe_shown(options, inspected.report.shown)};
}

void record_playback(const Task& task, const std::vector<Step>& steps) {
  Results& results = task.state.results;
  sim::InspectionOptions options{.block = task.request.inspection.block,
                                 .launch = task.request.inspection.launch,
                                 .records_playback = true};
  std::optional<CaseId> failed;
  if (results.findings && (!results.is_safe() || results.wrong.empty())) {
    failed = results.findings->case_id;
  } else if (!results.wrong.empty()) {
    failed = results.wrong.front().case_id;
    options = in_writers_block(options, results.wrong.front());
  }
  const auto has_playback = [](const sim::Report& report) { return !report.playbacks.empty(); };
  InspectedCase inspected = inspect_case(task, steps, failed, options, has_playback);
  results.playback = {inspected.case_id, has_playback(inspected.report),
                      sim::describe_shown(options, inspected.report.shown).errors};
  task.page_report.shown = std::move(inspected.report.shown);
  task.page_report.playbacks = std::move(inspected.report.playbacks);
}

}  // namespace course
