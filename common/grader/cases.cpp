// This file reads and writes the names that --case takes, and runs the case that a name chooses.

#include "common/grader/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/grader/limits.hpp"
#include "common/grader/placement.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

// shape_named() returns the shape that has this name. The kind's own sizes are searched first,
// because a kind may be unable to parse the names that it prints.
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

// one_of() converts the user's number, which counts from 1, into an index, which counts from 0.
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

// A case is small if its work is no more than that of the largest small case or of the budget's
// size.
bool is_small(const Task& task, const TestCase& test_case) {
  const auto work_at = [&](const Shape& shape) { return test_case.problem.work(shape); };
  const std::string& own_size = task.exercise.budget_size;
  double most = work_at(own_size.empty() ? task.kind.sizes.budget
                                         : task.kind.problems.front()->parse_size(own_size));
  for (const TestCase& each : small_cases(task.exercise, task.kind, {test_case.step}))
    most = std::max(most, work_at(each.shape));
  return work_at(test_case.shape) <= most;
}

// name_of_case() returns the name that --case takes. A comma ends the size in that name. So if the
// size's own name has a comma, the size is written as plain numbers.
std::string name_of_case(const CaseId& case_id, const std::vector<Step>& steps,
                         const TestCase& test_case) {
  std::string name =
      case_id.size.find(',') == std::string::npos ? case_id.size : to_string(case_id.shape);
  if (case_id.form > 0) name += fmt::format(",form={}", case_id.form + 1);
  if (test_case.step.name != steps.front().name) name += ",function=" + test_case.step.name;
  if (test_case.shifted_operand) name += fmt::format(",shifted={}", *test_case.shifted_operand + 1);
  return name;
}

}  // namespace

CaseId id_of_case(const Kind& kind, const std::vector<Step>& steps, const TestCase& test_case) {
  const Problem& problem = test_case.problem;
  CaseId id{problem.name_of(test_case.shape), problem.variant(),
            steps.size() > 1 ? test_case.step.name : "", problem.name_arguments(test_case.shape)};
  id.is_output_shifted =
      test_case.shifted_operand == problem.extents(test_case.shape).inputs.size();
  if (test_case.shifted_operand && !id.is_output_shifted)
    id.shifted_input = static_cast<int>(*test_case.shifted_operand);
  id.shape = test_case.shape;
  for (std::size_t form = 0; form < kind.problems.size(); ++form) {
    if (kind.problems[form].get() == &problem) id.form = form;
  }
  id.case_name = name_of_case(id, steps, test_case);
  return id;
}

TestCase case_at(const Kind& kind, const std::vector<Step>& steps, const CaseId& case_id) {
  TestCase test_case{*kind.problems.at(case_id.form), case_id.shape,
                     case_id.function.empty() ? steps.front() : step_named(steps, case_id.function),
                     case_id.shifted_input};
  if (case_id.is_output_shifted)
    test_case.shifted_operand = test_case.problem.extents(test_case.shape).inputs.size();
  return test_case;
}

TestCase case_named(const Kind& kind, const std::vector<Step>& steps, const std::string& name) {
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
  TestCase test_case{problem, shape_named(kind, problem, trim(parts.front())), *step};
  if (shifted) {
    const std::size_t operands = problem.extents(test_case.shape).inputs.size() + 1;
    test_case.shifted_operand = one_of(operands, "shifted", *shifted);
  }
  return test_case;
}

void require_case(const Exercise& exercise, const Kind& kind, const std::string& name) {
  std::vector<Step> steps;
  steps.reserve(exercise.parts.size());
  for (const Exercise::Part& part : exercise.parts) {
    steps.push_back({.name = part.function,
                     .where = exercise.where,
                     .limits = {.any_element = kind.moves_pixels}});
  }
  const TestCase test_case = case_named(kind, steps, name);
  if (test_case.shifted_operand && (!exercise.starts_anywhere || exercise.where != kGpu))
    throw InputError("this exercise's arrays are never shifted; leave shifted= out of --case");
  if (const std::optional<std::string> cause =
          obstacle(test_case.problem, test_case.shape, test_case.step))
    throw InputError(fmt::format("case {} cannot be run: {}; choose another size", name, *cause));
  require_memory(test_case.problem, test_case.shape, exercise.where != kCpu);
}

RunPlan plan_for_case(const Task& task, const TestCase& test_case) {
  // A large case counts as stuck after kLoopLimit loop iterations, or after kSeconds. The simulator
  // traces a sample of its blocks, and kTraceBudget limits the size of that sample.
  constexpr std::uint64_t kLoopLimit = 10'000'000'000, kTraceBudget = 10'000'000;
  constexpr int kSeconds = 600;
  if (is_small(task, test_case)) return Examination::plan_for_small_size(test_case.shape);
  return {.options = {.simulation = {.loop_limit = kLoopLimit,
                                     .mode = sim::Recording::kSpotCheck,
                                     .trace_budget = kTraceBudget},
                      .coverage = Coverage::kEveryEntry},
          .seconds = kSeconds};
}

Outcome rerun_for_inspection(const Task& task, const TestCase& test_case, const RunPlan& plan) {
  // The time limit is this many times longer, because each launch is traced and may run twice more.
  constexpr int kSlowdown = 4;
  task.state.begin(Activity::kInspecting);
  const RunLimits limits(kSlowdown * plan.seconds,
                         test_case.problem.extents(test_case.shape).bytes());
  const Step step = test_case.shifted_operand
                        ? with_operand_shifted(test_case.step, *test_case.shifted_operand)
                        : test_case.step;
  return Workbench(test_case.problem, test_case.shape, task.request.seed).run(step, plan.options);
}

void check_only_case(const Task& task, Examination& examination, bool judges_result) {
  const TestCase test_case = case_named(task.kind, examination.steps(), task.request.only_case);
  RunPlan plan = plan_for_case(task, test_case);
  plan.options.check = judges_result;
  examination.check(test_case, plan);
  task.state.results.small_sizes = 1;
  task.state.results.only_case = examination.id_of(test_case);
}

}  // namespace course
