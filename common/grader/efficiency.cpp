// This file runs an answer with the simulator's counters on, and records how it meets its budgets.

#include "common/grader/efficiency.hpp"

#include <algorithm>
#include <set>

namespace course {
namespace {

// uses_only_one_block() returns whether the answer fails to spread its work over blocks at the
// timed size. That is so if every kernel has one block, or if a kernel that writes many outputs has
// one block.
bool uses_only_one_block(const sim::Report& counted, const sim::Report& rehearsed) {
  // One block is fine for a kernel with fewer outputs, such as the last stage of a sum.
  constexpr std::uint64_t kManyOutputs = 2000;
  std::set<std::string> launched, with_several;
  for (const sim::LaunchCounters& launch : rehearsed.launches) {
    launched.insert(launch.kernel);
    if (launch.blocks > 1) with_several.insert(launch.kernel);
  }
  return with_several.empty() ||
         std::ranges::any_of(counted.launches, [&](const sim::LaunchCounters& launch) {
           return launch.blocks == 1 && launch.outputs > kManyOutputs &&
                  launched.contains(launch.kernel) && !with_several.contains(launch.kernel);
         });
}

std::string profile_of_each_kernel(const sim::Report& report) {
  std::string text;
  std::set<std::string> kernels;
  for (const sim::LaunchCounters& launch : report.launches) {
    if (kernels.insert(launch.kernel).second) text += profile(launch);
  }
  return text;
}

}  // namespace

std::vector<sim::Report> check_budgets(const Task& task, Examination& examination,
                                       const std::vector<Step>& counted) {
  const Problem& problem = *task.kind.problems.front();
  const std::string& own_size = task.exercise.budget_size;
  const Shape shape = own_size.empty() ? task.kind.sizes.budget : problem.parse_size(own_size);
  const bool wants_profile = task.request.profile && task.exercise.where != kCpu;
  RunPlan plan = Examination::plan_for_small_size(shape);
  plan.options.simulation.mode = sim::Recording::kProfile;
  plan.options.simulation.counts_debug_ptx = true;

  std::vector<sim::Report> reports(counted.size());
  for (std::size_t part = 0; part < counted.size(); ++part) {
    const std::vector<Budget>& budgets = task.exercise.parts[part].budgets;
    if (budgets.empty() && !wants_profile) continue;
    const TestCase test_case{problem, shape, counted[part]};
    const Outcome outcome = examination.check(test_case, plan);
    if (outcome.failed()) break;

    const sim::Report& report = reports[part] = outcome.report;
    BudgetResult result{part, examination.id_of(test_case)};
    bool has_missed_per_line_budget = false;
    for (const Budget& budget : budgets) {
      result.readings.push_back(budget.read(report, problem.extents(shape).output.count));
      if (!budget.asks_for_parallelism() && !result.readings.back().met)
        has_missed_per_line_budget = true;
    }
    if (wants_profile) {
      result.profile = profile_of_each_kernel(report);
    } else if (has_missed_per_line_budget && !report.launches.empty()) {
      result.profile = profile(report.launches.front());
    }
    task.state.results.budgets.push_back(result);
  }
  return reports;
}

void check_launches_at_timed_size(const Task& task, Examination& examination,
                                  const std::vector<sim::Report>& counted) {
  Results& results = task.state.results;
  for (std::size_t part = 0; part < counted.size() && results.is_right_and_safe(); ++part) {
    const TestCase test_case{*task.kind.problems.front(), task.kind.sizes.timed_on_gpu,
                             examination.steps()[part]};
    const sim::Report rehearsed = examination.rehearse_launches(test_case);
    const auto result = std::ranges::find(results.budgets, part, &BudgetResult::part);
    if (result != results.budgets.end() && uses_only_one_block(counted[part], rehearsed) &&
        std::ranges::any_of(task.exercise.parts[part].budgets, &Budget::asks_for_parallelism))
      result->with_one_block = examination.id_of(test_case);
  }
}

}  // namespace course
