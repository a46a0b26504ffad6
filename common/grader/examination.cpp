#include "common/grader/examination.hpp"

#include <algorithm>
#include <set>

#include "common/grader/cases.hpp"
#include "common/grader/cpu/cache_model.hpp"
#include "common/grader/limits.hpp"
#include "common/grader/placement.hpp"
#include "common/grader/signature.hpp"
#include "common/harness/rehearsal.hpp"

namespace course {
namespace {

std::vector<std::unique_ptr<Rule>> rules_for(const Task& task) {
  const Exercise& exercise = task.exercise;
  std::vector<std::unique_ptr<Rule>> rules;
  rules.push_back(const_inputs_rule(task.kind));
  if (!kSimulated || exercise.where == kCpu) return rules;
  // A function that takes host pointers is an exercise in the whole round, which ends with freeing.
  const bool takes_device_pointers = exercise.where == kGpu;
  rules.push_back(no_leaks_rule(takes_device_pointers));
  if (!exercise.cpu_may_help) {
    rules.push_back(takes_device_pointers ? data_stays_on_device_rule()
                                          : results_come_from_kernels_rule());
  }
  if (!exercise.given_kernel.empty())
    rules.push_back(given_kernel_rule(exercise, task.request.source));
  return rules;
}

bool is_stuck(const sim::Report& report) {
  return std::ranges::count(report.findings, sim::Fault::kEndlessLoop, &sim::Finding::fault) > 0;
}

bool has_likely_cause(const Results& results) {
  return !results.wrong.empty() && results.wrong.back().verdict.is_explained();
}

bool tells_more(const Outcome& outcome, const sim::Report& shown) {
  if (outcome.report.has_errors()) return !shown.has_errors();
  if (!outcome.report.findings.empty()) return shown.findings.empty();
  return outcome.failed() && shown.launches.empty();
}

// In a signature, the pointers to const are the inputs, in order, and the first other pointer is
// the output. If the numbers do not agree with that, the arrays get numbers for names.
void name_arrays(WrongOutput& wrong, const Kind& kind) {
  std::vector<std::string> inputs, outputs;
  for (const PointerParameter& pointer : pointer_parameters(kind.signature.parameters)) {
    if (pointer.is_const || !pointer.is_void)
      (pointer.is_const ? inputs : outputs).push_back(pointer.name);
  }
  const bool has_names = outputs.size() == 1;
  for (std::size_t i = 0; i < wrong.inputs.size(); ++i) {
    if (!wrong.inputs[i].name.empty()) continue;
    wrong.inputs[i].name =
        has_names && i < inputs.size() ? inputs[i] : "input " + std::to_string(i + 1);
  }
  if (wrong.actual.name.empty()) wrong.actual.name = has_names ? outputs.front() : "output";
}

}  // namespace

Examination::Examination(const Task& task, std::vector<Step> steps)
    : task_(task), steps_(std::move(steps)), rules_(rules_for(task)) {}

// A block that makes more trips or accesses than these is stuck. The largest tiles need about a
// quarter of the trips, and make many accesses for each k.
RunPlan Examination::plan_for_small_size(const Shape& shape) {
  constexpr std::uint64_t kTrips = 20'000'000, kAccesses = 9'000'000, kAccessesPerSide = 50'000;
  const std::uint64_t accesses = kAccesses + kAccessesPerSide * std::ranges::max(shape);
  return {{.simulation = {.loop_limit = kTrips, .access_limit = accesses}}};
}

void Examination::check_small_sizes(const std::function<void()>& when_promising) {
  Results& results = task_.sheet.results;
  std::set<Shape> shapes;
  const std::vector<Trial> trials = ragged_trials(task_.exercise, task_.kind, steps_);
  for (const Trial& trial : trials) {
    if (&trial == &trials[trials.size() / 2] && results.is_right_and_safe()) when_promising();
    const bool is_new_size = shapes.insert(trial.shape).second;
    const bool can_find_bugs = results.is_safe() && task_.exercise.where != kCpu;
    if (is_new_size && has_likely_cause(results) && !can_find_bugs) break;  // No more to learn.
    if (is_stuck(check(trial, plan_for_small_size(trial.shape)).report)) break;
  }
  results.small_sizes = static_cast<int>(shapes.size());
}

Outcome Examination::check(const Trial& trial, const RunPlan& plan) {
  task_.sheet.begin(Activity::kRunning, place(trial));
  Outcome outcome = run(trial, plan);
  const auto wants_second_call = [](const auto& rule) { return rule->wants_second_call(); };
  if (!outcome.failed() && std::ranges::any_of(rules_, wants_second_call)) {
    if (Outcome second = call_again(trial, plan); second.failed()) outcome = std::move(second);
  }
  note(place(trial), outcome);
  return outcome;
}

Outcome Examination::run(const Trial& trial, const RunPlan& plan) {
  const RunLimits limits(plan.seconds, trial.problem.extents(trial.shape).bytes());
  RunOptions options = plan.options;
  options.watch_inputs = true;
  options.simulation.listener = this;
  on_launch_progress_ = plan.on_launch_progress;
  work_ = {};
  reset_cache_model();
  Workbench workbench(trial.problem, trial.shape, task_.request.seed);
  Outcome outcome = workbench.run(under_rules(trial), options);
  is_in_answer_ = false;
  outcome.report.host_cache_misses = cache_misses();
  std::optional<WrongOutput>& shown = outcome.verdict.wrong_output;
  // An instructor's own check may show nothing. After a fault in a kernel, there is no output.
  if (task_.exercise.has_own_kind && !outcome.verdict.correct() && !shown &&
      !outcome.report.has_errors())
    shown = workbench.excerpts();
  if (shown) name_arrays(*shown, task_.kind);

  if (kSimulated && trial.step.uses_gpu() && !outcome.failed() && outcome.report.launches.empty())
    outcome.verdict.complaint = "the result is right, but no kernel was launched";
  for (const std::unique_ptr<Rule>& rule : rules_) rule->judge(outcome);
  return outcome;
}

// A rehearsal runs only the host's code, which is all that a second call is for. But it may leave
// the answer's static variables out of step with its arrays, so no run may follow it.
Outcome Examination::call_again(const Trial& trial, const RunPlan& plan) {
  if (!plan.is_last) return run(trial, plan);
  const RunLimits limits(plan.seconds, trial.problem.extents(trial.shape).bytes());
  Outcome outcome{trial.shape};
  outcome.report =
      rehearse(under_rules(trial), trial.problem, trial.shape, {.mode = sim::Recording::kRehearse});
  for (const std::unique_ptr<Rule>& rule : rules_) rule->judge(outcome);
  return outcome;
}

sim::Report Examination::rehearse_launches(const Trial& trial) {
  task_.sheet.begin(Activity::kRunning, place(trial));
  const RunLimits limits(RunPlan{}.seconds, trial.problem.extents(trial.shape).bytes());
  Outcome outcome{trial.shape};
  outcome.report =
      rehearse(trial.step, trial.problem, trial.shape, {.mode = sim::Recording::kRehearse});
  note(place(trial), outcome);
  return outcome.report;
}

// The rules see the learner's function alone, and not the copies that shift an operand.
Step Examination::under_rules(const Trial& trial) {
  Step step = trial.step;
  step.timed = step.call;
  step.call = [this, call = step.call](const Operands& operands) {
    for (const std::unique_ptr<Rule>& rule : rules_) rule->before_call(operands);
    is_in_answer_ = true;
    call(operands);
    is_in_answer_ = false;
    for (const std::unique_ptr<Rule>& rule : rules_) rule->after_call(operands);
  };
  return trial.shifted_operand ? with_operand_shifted(step, *trial.shifted_operand) : step;
}

void Examination::note(const Place& where, const Outcome& outcome) {
  Results& results = task_.sheet.results;
  const Verdict& verdict = outcome.verdict;
  if (!verdict.correct() &&
      (results.wrong.empty() || (verdict.is_explained() && !has_likely_cause(results))))
    results.wrong.push_back({where, verdict});
  const bool is_first_error = outcome.report.has_errors() && results.is_safe();
  if (is_first_error || (!outcome.report.findings.empty() && !results.findings))
    results.findings = FindingsAt{where, outcome.report.findings};

  if (outcome.failed()) {
    task_.sheet.keep_what_was_printed();
    results.forget_speed();
  }
  if (tells_more(outcome, task_.shown)) task_.shown = outcome.report;
}

Place Examination::place(const Trial& trial) const { return place_of(task_.kind, steps_, trial); }

void Examination::on_memory_use(const sim::MemoryUse& use) {
  if (!is_in_answer_) return;
  for (const std::unique_ptr<Rule>& rule : rules_) rule->on_memory_use(use);
}

void Examination::on_progress(double share) {
  if (on_launch_progress_) on_launch_progress_(share);
}

void Examination::on_run(std::uint64_t instructions, std::uint64_t tensor_multiply_adds) {
  work_.instructions += instructions;
  work_.tensor_multiply_adds += tensor_multiply_adds;
}

}  // namespace course
