// This file checks and times an answer at its timed size, and times the worked answers for
// comparison.

#include "common/grader/timing.hpp"

#include <fmt/format.h>

#include "common/device/device.hpp"
#include "common/grader/limits.hpp"

namespace course {
namespace {

// This time limit is generous, because a right answer may be slow.
constexpr int kSecondsForTiming = 120;
// The workbench repeats a step for about this long to measure its time.
constexpr double kTimingBudgetMs = 100;

TestCase case_to_time(const Task& task, const Step& step) {
  return {*task.kind.problems.front(), requested_size(task.kind, task.exercise.where, task.request),
          step};
}

// check_and_time() returns the time of each function, or none if one of them is wrong.
std::vector<double> check_and_time(const Task& task, Examination& examination) {
  Results& results = task.state.results;
  const Problem& problem = *task.kind.problems.front();
  const Shape own_size = timed_size(task.kind, task.exercise.where);
  const bool is_thorough = !task.request.quick;
  results.has_begun_large_sizes = is_thorough;

  std::vector<double> times;
  for (const Step& step : examination.steps()) {
    const TestCase test_case = case_to_time(task, step);
    RunPlan plan{.seconds = kSecondsForTiming};
    if (is_thorough) plan.options.coverage = Coverage::kEveryEntry;
    if (is_thorough && test_case.shape != own_size) {
      if (examination.check({problem, own_size, step}, plan).failed()) return {};
      plan.options.coverage = Coverage::kSample;
    }
    plan.options.timing_budget_ms = kTimingBudgetMs;
    const Outcome outcome = examination.check(test_case, plan);
    if (outcome.failed()) return {};
    times.push_back(outcome.timing.value().milliseconds);
  }
  if (is_thorough)
    results.large_sizes = LargeSizes{problem.name_of(own_size), problem.name_of(own_size)};
  return times;
}

// time_of_worked() returns the time of a worked step, or nothing if the step is wrong or cannot run
// on this machine.
std::optional<double> time_of_worked(const Task& task, const Step& step) {
  const TestCase test_case = case_to_time(task, step);
  const RunLimits limits(kSecondsForTiming, test_case.problem.extents(test_case.shape).bytes());
  const Outcome outcome = Workbench(test_case.problem, test_case.shape, task.request.seed)
                              .run(step, {.timing_budget_ms = kTimingBudgetMs});
  return outcome.timing ? std::optional(outcome.timing->milliseconds) : std::nullopt;
}

}  // namespace

void time_beside(const Task& task, Examination& examination, const std::vector<Step>& worked) {
  const std::vector<double> times = check_and_time(task, examination);
  for (std::size_t part = 0; part < times.size(); ++part) {
    const Step& step = examination.steps()[part];
    TimeResult time{examination.id_of(case_to_time(task, step)), device_of(step), times[part]};
    if (!worked.empty()) time.worked_ms = time_of_worked(task, worked[part]);
    task.state.results.times.push_back(time);
  }
}

// The answer is timed last, so that the GPU has warmed up for it as for the worked steps.
void time_on_ladder(const Task& task, Examination& examination, std::vector<Step> worked) {
  const CaseId case_id = examination.id_of(case_to_time(task, examination.steps().front()));
  Ladder ladder{.condition = fmt::format("at size {} on {}", case_id.size, require_device()),
                .is_measured = true};
  task.state.begin(Activity::kRunning, case_id);
  if (task.kind.library) worked.push_back(*task.kind.library);
  for (const Step& step : worked) {
    if (const std::optional<double> ms = time_of_worked(task, step))
      ladder.rungs.push_back({step.name, *ms});
  }
  const std::vector<double> times = check_and_time(task, examination);
  if (times.empty()) return;
  ladder.ms = times.front();
  task.state.results.ladder = ladder;
}

}  // namespace course
