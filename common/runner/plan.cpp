// This file decides which experiments, steps and sizes a command line asks for.

#include "common/runner/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/device/check.hpp"
#include "common/device/device.hpp"
#include "common/harness/obstacles.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"

namespace course {
namespace {

// The simulator is slow for more work than this, in the unit of Problem::work().
constexpr double kWorkThatIsSlowToSimulate = 2e8;

bool uses_gpu(const std::vector<const Step*>& steps) {
  return std::any_of(steps.begin(), steps.end(), [](const Step* step) { return step->uses_gpu(); });
}

// The result is true if every step in `asked` belongs to an experiment that runs without --table.
bool are_in_default_tables(const Chapter& chapter, std::vector<std::string> asked) {
  for (const Experiment& experiment : chapter.experiments) {
    if (experiment.on_request) continue;
    for (const Step& step : experiment.steps) std::erase(asked, step.name);
  }
  return asked.empty();
}

std::vector<const Step*> choose_steps(const Experiment& experiment, const Options& options) {
  const bool timed = !options.once && !options.ragged;
  std::vector<const Step*> steps;
  bool any_named = false;
  for (const Step& step : experiment.steps) {
    const bool named = contains(options.steps, step.name);
    const bool usual = step.role != kFurther || step.always_runs || experiment.on_request ||
                       options.all || options.bench || options.ragged;
    // Such a baseline would search for its best algorithm at every size, which is slow.
    if (options.ragged && step.timed && !named) continue;
    const bool for_ratio = step.is_baseline() && timed && !(kSimulated && step.uses_gpu());
    if (named || (options.steps.empty() ? usual : for_ratio)) steps.push_back(&step);
    any_named = any_named || named;
  }
  if (!options.steps.empty() && !any_named) steps.clear();
  return steps;
}

std::vector<Shape> choose_sizes(const Experiment& experiment, const Options& options,
                                bool simulated) {
  std::vector<Shape> sizes;
  sizes.reserve(options.sizes.size());
  for (const std::string& size : options.sizes)
    sizes.push_back(experiment.problem->parse_size(size));
  if (simulated && (options.bench || experiment.sizes.simulated.empty())) {
    return options.steps.empty() ? std::vector<Shape>{} : sizes;
  }
  if (!sizes.empty()) return sizes;
  if (options.bench) return experiment.sizes.benchmark;
  return {simulated ? experiment.sizes.simulated : experiment.sizes.usual};
}

}  // namespace

Shape size_to_run(const Task& task, const Shape& size, const Options& options) {
  const Experiment& experiment = *task.experiment;
  const bool can_estimate = kSimulated && options.estimates() && !options.asks_for_counters() &&
                            std::ranges::any_of(task.steps, [](const Step* step) {
                              return step->uses_gpu() && !step->own_timing;
                            });
  if (!can_estimate || experiment.problem->work(size) <= kWorkThatIsSlowToSimulate) return size;
  return experiment.sizes.simulated.empty() ? experiment.problem->ragged_shapes().back()
                                            : experiment.sizes.simulated;
}

std::vector<Task> make_plan(const Chapter& chapter, const Options& options) {
  std::vector<Task> plan;
  for (const Experiment& experiment : chapter.experiments) {
    if (!options.allows_table(experiment.name)) continue;
    if (experiment.on_request && options.tables.empty() && !options.bench &&
        are_in_default_tables(chapter, options.steps))
      continue;
    const std::vector<const Step*> steps = choose_steps(experiment, options);
    if (steps.empty()) continue;
    plan.push_back(
        {&experiment, steps, choose_sizes(experiment, options, kSimulated && uses_gpu(steps))});
  }

  bool slow = false;
  for (const Task& task : plan) {
    const Problem& problem = *task.experiment->problem;
    if (uses_gpu(task.steps)) require_device();
    for (const Shape& size : task.sizes) {
      require_memory(problem, size, uses_gpu(task.steps));
      for (const Step* step : task.steps)
        require_workspace(problem, size, *step, task.experiment->steps);
      slow = slow || (kSimulated && uses_gpu(task.steps) &&
                      problem.work(size_to_run(task, size, options)) > kWorkThatIsSlowToSimulate);
    }
  }
  if (slow)
    print_warning(
        "the simulator may need minutes or hours for this; a small size shows the same counters");
  return plan;
}

}  // namespace course
