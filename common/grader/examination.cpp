// This file runs one case after another, applies the rules to each, and records the most helpful
// failures.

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
  // A function that takes host pointers must allocate, copy, launch and free. So only a function
  // that takes device pointers may keep memory for its next call.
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

// is_better_for_page() returns whether this run should replace the one that is kept for the web
// page. A run with an error is preferred to one with a warning, and that is preferred to one with
// only a wrong result.
bool is_better_for_page(const Outcome& outcome, const sim::Report& shown) {
  if (outcome.report.has_errors()) return !shown.has_errors();
  if (!outcome.report.findings.empty()) return shown.findings.empty();
  return outcome.failed() && shown.launches.empty();
}

// name_arrays() names the arrays of a wrong case after the function's parameters. The pointers to
// const are the inputs, in order, and the other pointer is the output. If the parameters do not fit
// that pattern, the arrays get names such as "input 1".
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

// A block counts as stuck if it exceeds these numbers of loop iterations or of memory accesses. The
// answers with the largest tiles need about a quarter of the iterations. They also make many
// accesses for each k, so the limit on accesses grows with the longest side of the shape.
RunPlan Examination::plan_for_small_size(const Shape& shape) {
  constexpr std::uint64_t kLoopLimit = 20'000'000, kAccesses = 9'000'000, kAccessesPerSide = 50'000;
  const std::uint64_t accesses = kAccesses + kAccessesPerSide * std::ranges::max(shape);
  return {{.simulation = {.loop_limit = kLoopLimit, .access_limit = accesses}}};
}

void Examination::check_small_sizes(const std::function<void()>& when_half_passed) {
  Results& results = task_.state.results;
  std::set<Shape> shapes;
  const std::vector<TestCase> test_cases = small_cases(task_.exercise, task_.kind, steps_);
  for (const TestCase& test_case : test_cases) {
    if (&test_case == &test_cases[test_cases.size() / 2] && results.is_right_and_safe())
      when_half_passed();
    const bool is_new_size = shapes.insert(test_case.shape).second;
    const bool can_find_bugs = results.is_safe() && task_.exercise.where != kCpu;
    // Further sizes would tell the learner nothing new.
    if (is_new_size && has_likely_cause(results) && !can_find_bugs) break;
    if (is_stuck(check(test_case, plan_for_small_size(test_case.shape)).report)) break;
  }
  results.small_sizes = static_cast<int>(shapes.size());
}

Outcome Examination::check(const TestCase& test_case, const RunPlan& plan) {
  task_.state.begin(Activity::kRunning, id_of(test_case));
  Outcome outcome = run(test_case, plan);
  const auto wants_second_call = [](const auto& rule) { return rule->wants_second_call(); };
  if (!outcome.failed() && std::ranges::any_of(rules_, wants_second_call)) {
    if (Outcome second = call_again(test_case, plan); second.failed()) outcome = std::move(second);
  }
  record(id_of(test_case), outcome);
  return outcome;
}

Outcome Examination::run(const TestCase& test_case, const RunPlan& plan) {
  const RunLimits limits(plan.seconds, test_case.problem.extents(test_case.shape).bytes());
  RunOptions options = plan.options;
  options.watch_inputs = true;
  options.simulation.listener = this;
  on_launch_progress_ = plan.on_launch_progress;
  work_ = {};
  reset_cache_model();
  Workbench workbench(test_case.problem, test_case.shape, task_.request.seed);
  Outcome outcome = workbench.run(under_rules(test_case), options);
  is_in_answer_ = false;
  outcome.report.host_cache_misses = cache_misses();
  std::optional<WrongOutput>& shown = outcome.verdict.wrong_output;
  // An instructor's own check may give no excerpts of the arrays, so the workbench supplies them.
  // That is not possible after a fault in a kernel, because there is then no output.
  if (task_.exercise.has_own_kind && !outcome.verdict.correct() && !shown &&
      !outcome.report.has_errors())
    shown = workbench.excerpts();
  if (shown) name_arrays(*shown, task_.kind);

  if (kSimulated && test_case.step.uses_gpu() && !outcome.failed() &&
      outcome.report.launches.empty())
    outcome.verdict.complaint = "the result is right, but no kernel was launched";
  for (const std::unique_ptr<Rule>& rule : rules_) rule->judge(outcome);
  return outcome;
}

// call_again() calls the answer a second time, for a rule that asks for it. The rule needs only the
// host code, so a rehearsal, which skips the kernels, is enough. But a rehearsal can leave the
// answer's static variables inconsistent with its arrays. So a rehearsal is used only for the last
// run.
Outcome Examination::call_again(const TestCase& test_case, const RunPlan& plan) {
  if (!plan.is_last) return run(test_case, plan);
  const RunLimits limits(plan.seconds, test_case.problem.extents(test_case.shape).bytes());
  Outcome outcome{test_case.shape};
  outcome.report = rehearse(under_rules(test_case), test_case.problem, test_case.shape,
                            {.mode = sim::Recording::kRehearse});
  for (const std::unique_ptr<Rule>& rule : rules_) rule->judge(outcome);
  return outcome;
}

sim::Report Examination::rehearse_launches(const TestCase& test_case) {
  task_.state.begin(Activity::kRunning, id_of(test_case));
  const RunLimits limits(RunPlan{}.seconds, test_case.problem.extents(test_case.shape).bytes());
  Outcome outcome{test_case.shape};
  outcome.report = rehearse(test_case.step, test_case.problem, test_case.shape,
                            {.mode = sim::Recording::kRehearse});
  record(id_of(test_case), outcome);
  return outcome.report;
}

// under_rules() returns the case's step, wrapped so that the rules watch each call. The rules see
// only the learner's function, and not the copies that shift an operand.
Step Examination::under_rules(const TestCase& test_case) {
  Step step = test_case.step;
  step.timed = step.call;
  step.call = [this, call = step.call](const Operands& operands) {
    for (const std::unique_ptr<Rule>& rule : rules_) rule->before_call(operands);
    is_in_answer_ = true;
    call(operands);
    is_in_answer_ = false;
    for (const std::unique_ptr<Rule>& rule : rules_) rule->after_call(operands);
  };
  return test_case.shifted_operand ? with_operand_shifted(step, *test_case.shifted_operand) : step;
}

// record() adds the outcome to the results. Only the first wrong result is kept, and the first that
// has a likely cause.
void Examination::record(const CaseId& id, const Outcome& outcome) {
  Results& results = task_.state.results;
  const Verdict& verdict = outcome.verdict;
  if (!verdict.correct() &&
      (results.wrong.empty() || (verdict.is_explained() && !has_likely_cause(results))))
    results.wrong.push_back({id, verdict});
  const bool is_first_error = outcome.report.has_errors() && results.is_safe();
  if (is_first_error || (!outcome.report.findings.empty() && !results.findings))
    results.findings = FindingsAt{id, outcome.report.findings};

  if (outcome.failed()) {
    task_.state.mark_end_of_failed_run();
    results.clear_speed_results();
  }
  if (is_better_for_page(outcome, task_.page_report)) task_.page_report = outcome.report;
}

CaseId Examination::id_of(const TestCase& test_case) const {
  return id_of_case(task_.kind, steps_, test_case);
}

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
