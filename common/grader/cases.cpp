#include "common/grader/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/grader/limits.hpp"
#include "common/grader/placement.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

// A kind need not be able to parse the names of its own sizes.
Shape shape_named(const Kind& kind, const Problem& problem, const std::string& name) {
  std::vector<Shape> known = kind.problems.front()->ragged_shapes();
  for (const Shape& shape : kind.problems.front()->large_ragged_shapes()) known.push_back(shape);
  known.insert(known.end(), {kind.sizes.budget, kind.sizes.timed_on_cpu, kind.sizes.timed_on_gpu});
  for (const Shape& shape : known) {
    if (!shape.empty() && (problem.name_of(shape) == name || to_string(shape) == name))
      return shape;
  }
  return problem.parse_size(name);
}

// The user counts from 1, and the result from 0.
std::size_t one_of(std::size_t count, const std::string& key, const std::string& text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (end != text.data() + text.size() || number < 1 || number > count)
    throw InputError(fmt::format("--case has {}={}; give a number from 1 to {}", key, text, count));
  return number - 1;
}

const Step& step_named(const std::vector<Step>& steps, const std::string& name) {
  std::vector<std::string> names;
  for (const Step& step : steps) {
    if (step.name == name) return step;
    names.push_back(step.name);
  }
  throw InputError(fmt::format("--case has function={}; choose from {}", name, join(names, ", ")));
}

bool is_small(const Task& task, const Trial& trial) {
  const auto work_at = [&](const Shape& shape) { return trial.problem.work(shape); };
  const std::string& own_size = task.exercise.budget_size;
  double most = work_at(own_size.empty() ? task.kind.sizes.budget
                                         : task.kind.problems.front()->parse_size(own_size));
  for (const Trial& each : ragged_trials(task.exercise, task.kind, {trial.step}))
    most = std::max(most, work_at(each.shape));
  return work_at(trial.shape) <= most;
}

// A comma would end the size, so a size whose name has one goes by its numbers.
std::string name_of_case(const Place& place, const std::vector<Step>& steps, const Trial& trial) {
  std::string name =
      place.size.find(',') == std::string::npos ? place.size : to_string(place.shape);
  if (place.form > 0) name += fmt::format(",form={}", place.form + 1);
  if (trial.step.name != steps.front().name) name += ",function=" + trial.step.name;
  if (trial.shifted_operand) name += fmt::format(",shifted={}", *trial.shifted_operand + 1);
  return name;
}

}  // namespace

Place place_of(const Kind& kind, const std::vector<Step>& steps, const Trial& trial) {
  const Problem& problem = trial.problem;
  Place where{problem.name_of(trial.shape), problem.variant(),
              steps.size() > 1 ? trial.step.name : "", problem.name_arguments(trial.shape)};
  where.is_output_shifted = trial.shifted_operand == problem.extents(trial.shape).inputs.size();
  if (trial.shifted_operand && !where.is_output_shifted)
    where.shifted_input = static_cast<int>(*trial.shifted_operand);
  where.shape = trial.shape;
  for (std::size_t form = 0; form < kind.problems.size(); ++form) {
    if (kind.problems[form].get() == &problem) where.form = form;
  }
  where.case_name = name_of_case(where, steps, trial);
  return where;
}

Trial case_at(const Kind& kind, const std::vector<Step>& steps, const Place& place) {
  Trial trial{*kind.problems.at(place.form), place.shape,
              place.function.empty() ? steps.front() : step_named(steps, place.function),
              place.shifted_input};
  if (place.is_output_shifted)
    trial.shifted_operand = trial.problem.extents(trial.shape).inputs.size();
  return trial;
}

Trial case_named(const Kind& kind, const std::vector<Step>& steps, const std::string& name) {
  const std::vector<std::string> parts = split(name, ',');
  std::size_t form = 0;
  const Step* step = &steps.front();
  std::optional<std::string> shifted;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::vector<std::string> pair = split(trim(parts[i]), '=');
    const std::string key = pair.size() == 2 ? pair.front() : "";
    if (key == "form") {
      form = one_of(kind.problems.size(), key, pair.back());
    } else if (key == "function") {
      step = &step_named(steps, pair.back());
    } else if (key == "shifted") {
      shifted = pair.back();
    } else {
      throw InputError(fmt::format(
          "--case has '{}' after its size; only form=N, function=NAME and shifted=N may follow",
          parts[i]));
    }
  }
  const Problem& problem = *kind.problems[form];
  Trial trial{problem, shape_named(kind, problem, trim(parts.front())), *step};
  if (shifted) {
    const std::size_t operands = problem.extents(trial.shape).inputs.size() + 1;
    trial.shifted_operand = one_of(operands, "shifted", *shifted);
  }
  return trial;
}

void require_case(const Exercise& exercise, const Kind& kind, const std::string& name) {
  std::vector<Step> steps;
  steps.reserve(exercise.parts.size());
  for (const Exercise::Part& part : exercise.parts) {
    steps.push_back({.name = part.function,
                     .where = exercise.where,
                     .limits = {.any_element = kind.moves_pixels}});
  }
  const Trial trial = case_named(kind, steps, name);
  if (trial.shifted_operand && (!exercise.starts_anywhere || exercise.where != kGpu))
    throw InputError("this exercise's arrays are never shifted; leave shifted= out of --case");
  if (const std::optional<std::string> cause = obstacle(trial.problem, trial.shape, trial.step))
    throw InputError(fmt::format("case {} cannot be run: {}; choose another size", name, *cause));
  require_memory(trial.problem, trial.shape, exercise.where != kCpu);
}

RunPlan plan_for_case(const Task& task, const Trial& trial) {
  constexpr std::uint64_t kTrips = 10'000'000'000, kTraced = 10'000'000;
  constexpr int kSeconds = 600;
  if (is_small(task, trial)) return Examination::plan_for_small_size(trial.shape);
  return {.options = {.simulation = {.loop_limit = kTrips,
                                     .mode = sim::Recording::kSpotCheck,
                                     .trace_budget = kTraced},
                      .coverage = Coverage::kEveryEntry},
          .seconds = kSeconds};
}

Outcome look_again(const Task& task, const Trial& trial, const RunPlan& plan) {
  constexpr int kSlowdown = 4;  // The launches run up to twice more, and are traced.
  task.sheet.begin(Activity::kInspecting);
  const RunLimits limits(kSlowdown * plan.seconds, trial.problem.extents(trial.shape).bytes());
  const Step step =
      trial.shifted_operand ? with_operand_shifted(trial.step, *trial.shifted_operand) : trial.step;
  return Workbench(trial.problem, trial.shape, task.request.seed).run(step, plan.options);
}

void check_only_case(const Task& task, Examination& examination, bool judges_result) {
  const Trial trial = case_named(task.kind, examination.steps(), task.request.only_case);
  RunPlan plan = plan_for_case(task, trial);
  plan.options.check = judges_result;
  examination.check(trial, plan);
  task.sheet.results.small_sizes = 1;
  task.sheet.results.only_case = examination.place(trial);
}

}  // namespace course
