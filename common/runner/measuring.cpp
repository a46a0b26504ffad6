// This file runs an experiment's steps on a Workbench, and turns each outcome into a Record.

#include "common/runner/measuring.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/device/device.hpp"
#include "common/harness/rehearsal.hpp"
#include "common/runner/code.hpp"
#include "common/support/terminal.hpp"

namespace course {

// Each step is repeated for about this long to time it.
constexpr double kUsualBudgetMs = 100, kBenchmarkBudgetMs = 200;

StepRunner::StepRunner(const Chapter& chapter, const Options& options)
    : chapter_(chapter),
      options_(options),
      run_options_{.timing_budget_ms = options.once || options.ragged ? 0
                                       : options.bench                ? kBenchmarkBudgetMs
                                                                      : kUsualBudgetMs,
                   .allow_single_run = !options.bench,
                   .trace = !options.untraced,
                   .simulation = {.loop_limit = options.loop_limit}} {
  if (options.ragged) return;
  run_options_.simulation.mode = sim::Recording::kProfile;
  run_options_.simulation.inspection = options.inspection;
  run_options_.simulation.gpu = &sim::gpu_named(options.gpu);
}

Record StepRunner::to_record(const Experiment& experiment, const Step& step,
                             const Outcome& outcome) const {
  const Problem& problem = *experiment.problem;
  Record record{chapter_.name, step.name, experiment.name + " " + problem.name_of(outcome.shape),
                device_of(step)};
  record.unit = problem.rate_unit();
  record.code = code_of(chapter_, step);
  if (outcome.skipped) {
    record.status = Status::kSkipped;
    record.why_skipped = *outcome.skipped;
    return record;
  }
  record.status = outcome.failed()       ? Status::kWrong
                  : outcome.extrapolated ? Status::kExtrapolated
                                         : Status::kCorrect;
  record.error = outcome.verdict.error;
  record.workspace = outcome.workspace_bytes;
  record.method = outcome.method;
  record.versions = kSimulated || !step.uses_gpu() ? "C++ " __VERSION__ : cuda_versions();
  if (outcome.timing) {
    record.ms = outcome.timing->milliseconds;
    if (outcome.timing->samples > 1) record.spread = outcome.timing->spread;
    record.rate = problem.work(outcome.shape) / *record.ms / 1e6;
  }
  return record;
}

// A step's time is proportional to the number of rows. So a slow step is checked and timed on the
// first rows only, and its time is scaled up.
Outcome StepRunner::extrapolate(const Problem& problem, const Step& step, const Shape& size) const {
  Shape part = size;
  part[0] = std::max(1, static_cast<int>(size[0] * step.limits.most_work / problem.work(size)));
  Outcome outcome = Workbench(problem, part, options_.seed).run(step, run_options_);
  if (outcome.timing) outcome.timing->milliseconds *= static_cast<double>(size[0]) / part[0];
  outcome.extrapolated = part != size;
  outcome.shape = size;
  if (step.workspace) outcome.workspace_bytes = workspace_bytes(problem, size, step);
  return outcome;
}

// This function replaces each time by the median of several rounds through all the steps. Every
// second round goes backwards, so that no step always runs after the same one has heated the chip.
void StepRunner::time_in_turns(Workbench& workbench, const Experiment& experiment,
                               std::vector<Result>& results) const {
  constexpr int kRounds = 6;
  const RunOptions only_time = {
      .timing_budget_ms = kBenchmarkBudgetMs / 2, .check = false, .keep_output = false};
  std::vector<std::vector<double>> times(results.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t turn = 0; turn < results.size(); ++turn) {
      const std::size_t i = round % 2 ? results.size() - 1 - turn : turn;
      if (!results[i].outcome.timing || results[i].outcome.extrapolated) continue;
      times[i].push_back(workbench.run(*results[i].step, only_time).timing.value().milliseconds);
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    auto& [step, outcome, record] = results[i];
    if (!times[i].empty()) outcome.timing = summarise(times[i]);
    record = to_record(experiment, *step, outcome);
  }
}

std::vector<Result> StepRunner::at_size(const Task& task, const Shape& size) const {
  const Experiment& experiment = *task.experiment;
  const Problem& problem = *experiment.problem;
  Workbench workbench(problem, size, options_.seed);
  std::vector<Result> results;
  for (const Step* step : task.steps) {
    const Progress progress(fmt::format("{} at {}", step->name, problem.name_of(size)));
    const bool too_slow = !options_.once && problem.work(size) > step->limits.most_work;
    Outcome outcome =
        too_slow ? extrapolate(problem, *step, size) : workbench.run(*step, run_options_);
    results.push_back({step, outcome, to_record(experiment, *step, outcome)});
  }
  if (options_.bench && experiment.alternates) time_in_turns(workbench, experiment, results);

  const auto baseline = std::find_if(results.begin(), results.end(), [](const Result& result) {
    return result.step->is_baseline();
  });
  for (auto& [step, outcome, record] : results) {
    if (baseline == results.end()) break;
    record.baseline = baseline->step->name;
    if (record.ms && baseline->record.ms) record.ratio = *baseline->record.ms / *record.ms;
  }
  return results;
}

std::vector<Result> StepRunner::at_ragged_sizes(const Experiment& experiment,
                                                const Step& step) const {
  const Progress progress(step.name);
  std::vector<Result> results;
  for (const Outcome& outcome : run_ragged(*experiment.problem, step, options_.seed, run_options_))
    results.push_back({&step, outcome, to_record(experiment, step, outcome)});
  return results;
}

}  // namespace course
