#include "common/grader/examination.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/device/device.hpp"
#include "common/grader/cpu/cache_model.hpp"
#include "common/grader/ladder.hpp"
#include "common/grader/limits.hpp"
#include "common/harness/rehearsal.hpp"
#include "common/simulator/simulator.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

constexpr int kSecondsForOneSize = 10;
constexpr int kSecondsForTiming = 120;            // By then the answer is right, and may be slow.
constexpr std::uint64_t kLoopLimit = 20'000'000;  // The largest tiles need about a quarter of it.
// A block that makes more accesses than this is stuck. One with large tiles makes many for each k.
constexpr std::uint64_t kAccessLimit = 9'000'000, kAccessesPerSide = 50'000;
constexpr double kTimingBudgetMs = 100;
constexpr double kMostWorkToCheck = 4e7;

// The first thing that went wrong on one topic, and where.
struct Trouble {
  std::string place, detail;
  bool is_error = false;
  std::string arguments = {};
};

std::string as_lines(const std::string& complaint) {
  std::vector<std::string> clauses = split(complaint, ';');
  for (std::string& clause : clauses) clause = trim(clause);
  return join(clauses, "\n") + '\n';
}

// The smallest failure comes first. If it is too small to show a pattern, the first that does
// follows.
void note_wrong(Trouble& wrong, bool& pattern_named, const std::string& place,
                const std::string& complaint, const std::string& arguments) {
  const bool has_pattern = complaint.find(';') != std::string::npos;
  if (!wrong.is_error) {
    wrong = {place, as_lines(complaint) + called_with(arguments), true};
  } else if (has_pattern && !pattern_named) {
    wrong.detail += fmt::format("And {}: {}", place, as_lines(complaint));
  }
  pattern_named = pattern_named || has_pattern;
}

void note_findings(Trouble& unsafe, const std::string& place, const sim::Report& report,
                   const std::string& arguments) {
  constexpr std::size_t kMostShown = 3;
  if (unsafe.is_error || report.findings.empty() || (!unsafe.place.empty() && !report.has_errors()))
    return;
  unsafe = {place, "", report.has_errors(), arguments};
  std::vector<sim::Finding> findings = report.findings;
  std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&sim::Finding::is_error));
  std::stable_partition(findings.begin(), findings.end(), [](const sim::Finding& finding) {
    return finding.fault == sim::Fault::kSkippedBarrier;  // It is the cause of the races after it.
  });
  for (std::size_t i = 0; i < std::min(kMostShown, findings.size()); ++i) {
    unsafe.detail += describe(findings[i]);
  }
}

// Whether all kernels, or any that writes much, still have only one block at the full size.
bool keeps_to_one_block(const sim::Report& counted, const sim::Report& rehearsed) {
  constexpr std::uint64_t kManyOutputs = 2000;
  std::set<std::string> with_several;
  for (const sim::LaunchCounters& launch : rehearsed.launches) {
    if (launch.blocks > 1) with_several.insert(launch.kernel);
  }
  return with_several.empty() ||
         std::ranges::any_of(counted.launches, [&](const sim::LaunchCounters& launch) {
           return launch.blocks == 1 && launch.outputs > kManyOutputs &&
                  !with_several.contains(launch.kernel) &&
                  std::ranges::count(rehearsed.launches, launch.kernel,
                                     &sim::LaunchCounters::kernel) > 0;
         });
}

bool is_stuck(const sim::Report& report) {
  return std::any_of(
      report.findings.begin(), report.findings.end(),
      [](const sim::Finding& finding) { return finding.fault == sim::Fault::kEndlessLoop; });
}

}  // namespace

std::string Examination::place(const Trial& trial) const {
  std::string text = "at size " + trial.problem.name_of(trial.shape);
  if (!trial.problem.variant().empty()) text += " " + trial.problem.variant();
  if (steps_.size() > 1) text += " in " + trial.step.name;
  return text + trial.circumstance;
}

Outcome Examination::run(const Trial& trial, double timing_budget_ms) {
  const Step& step = trial.step;
  sheet_.enter(MarkSheet::State::kBusy, place(trial));
  const RunLimits limits(timing_budget_ms > 0 ? kSecondsForTiming : kSecondsForOneSize,
                         trial.problem.extents(trial.shape).bytes());
  const bool watch_memory = kSimulated && step.where == kGpuFromHost;
  const std::size_t free_before = watch_memory ? free_device_bytes() : 0;
  const sim::Recording::Options simulation{
      .loop_limit = kLoopLimit,
      .access_limit = kAccessLimit + kAccessesPerSide * std::ranges::max(trial.shape),
      .mode = trial.is_counted ? sim::Recording::kProfile : sim::Recording::kCheck,
      .counts_debug_ptx = trial.is_counted};
  reset_cache_model();
  Outcome outcome =
      Workbench(trial.problem, trial.shape, request_.seed)
          .run(step, {.timing_budget_ms = timing_budget_ms, .simulation = simulation});
  outcome.report.host_cache_misses = cache_misses();

  if (watch_memory && free_device_bytes() < free_before) {
    outcome.report.findings.push_back(
        {sim::Fault::kBadCall,
         as_bytes(free_before - free_device_bytes()) + " of device memory were not freed",
         {},
         "give each cudaMalloc its cudaFree."});
  }
  if (kSimulated && step.uses_gpu() && !outcome.failed() && outcome.report.launches.empty()) {
    outcome.verdict.complaint = "the result is right, but no kernel was launched";
  }
  for (const sim::LaunchCounters& launch : outcome.report.launches)
    kernels_run_.insert(launch.kernel);
  if (outcome.failed()) sheet_.keep_printed();
  const bool tells_more = outcome.report.has_errors() ? !shown.has_errors()
                          : outcome.report.findings.empty()
                              ? outcome.failed() && shown.launches.empty()
                              : shown.findings.empty();
  if (tells_more) shown = outcome.report;
  return outcome;
}

Trial Examination::at_full_size(const Step& step) const {
  return {*kind_.problems.front(),
          step.uses_gpu() ? kind_.sizes.timed_on_gpu : kind_.sizes.timed_on_cpu, step};
}

sim::Report Examination::rehearse_at_full_size(const Step& step) {
  const Trial trial = at_full_size(step);
  sheet_.enter(MarkSheet::State::kBusy, place(trial));
  const RunLimits limits(kSecondsForOneSize, trial.problem.extents(trial.shape).bytes());
  sim::Report report =
      rehearse(step, trial.problem, trial.shape, {.mode = sim::Recording::kRehearse});
  rehearsals_.push_back(report);
  if (report.has_errors()) sheet_.keep_printed();
  if (report.has_errors()) shown = report;
  return report;
}

void Examination::check_ragged_shapes() {
  Trouble wrong, unsafe;
  bool pattern_named = false;
  std::set<Shape> shapes;
  const std::vector<Trial> trials = ragged_trials(exercise_, kind_, steps_);
  for (const Trial& trial : trials) {
    if (&trial == &trials[trials.size() / 2] && !wrong.is_error && !unsafe.is_error)
      when_promising();
    const bool is_new_size = shapes.insert(trial.shape).second;
    if (is_new_size && pattern_named && (unsafe.is_error || exercise_.where == kCpu))
      break;  // Nothing more to learn.
    const Outcome outcome = run(trial);
    const std::string arguments = trial.problem.name_arguments(trial.shape);
    if (!outcome.verdict.correct())
      note_wrong(wrong, pattern_named, place(trial), outcome.verdict.complaint, arguments);
    note_findings(unsafe, place(trial), outcome.report, arguments);
    if (is_stuck(outcome.report)) break;
  }

  const Topic topic = kSimulated ? Topic::kRight : Topic::kGpu;
  const std::string all =
      fmt::format("on {} sizes{}", shapes.size(), kSimulated ? "" : " on the " + require_device());
  sheet_.add({topic, wrong.is_error ? Mark::kNo : Mark::kYes, wrong.is_error ? wrong.place : all,
              wrong.detail});
  if (!kSimulated || exercise_.where == kCpu) return;

  for (const Step& step : steps_) {
    if (wrong.is_error || unsafe.is_error) break;
    const Trial full = at_full_size(step);
    note_findings(unsafe, place(full), rehearse_at_full_size(step),
                  full.problem.name_arguments(full.shape));
  }
  if (unsafe.is_error && unsafe.place != wrong.place)
    unsafe.detail += called_with(unsafe.arguments);
  sheet_.add({Topic::kSafe, unsafe.is_error ? Mark::kNo : Mark::kYes,
              unsafe.place.empty() ? "no findings"
                                   : (unsafe.is_error ? "" : "with a warning ") + unsafe.place,
              unsafe.detail});
}

void Examination::run_for_the_sanitizer() {
  for (const Trial& trial : ragged_trials(exercise_, kind_, steps_)) run(trial);
  sheet_.add({Topic::kSafe, Mark::kYes, "no findings by AddressSanitizer"});
}

void Examination::check_budgets(const std::vector<Step>& traced) {
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (exercise_.parts[i].budgets.empty() && (!request_.profile || exercise_.where == kCpu))
      continue;
    const Trial trial{*kind_.problems.front(), kind_.sizes.budget, traced[i], "", true};
    const Outcome outcome = run(trial);
    if (outcome.failed()) {
      sheet_.add({outcome.report.has_errors() ? Topic::kSafe : Topic::kRight, Mark::kNo,
                  place(trial), describe_trouble(outcome, steps_[i].name)});
      continue;
    }
    Mark mark{Topic::kEfficient, Mark::kYes, place(trial)};
    bool shows_profile = false;
    for (const Budget& budget : exercise_.parts[i].budgets) {
      Budget::Reading reading =
          budget.read(outcome.report, trial.problem.extents(trial.shape).output.count);
      sheet_.add_figure(budget.counter(), fmt::format("{:.6g}", reading.value));
      if (reading.met && budget.asks_for_parallelism() &&
          keeps_to_one_block(outcome.report, rehearsals_.at(i)))
        reading = {false, "more than one block " + place(at_full_size(steps_[i])) + ": no"};
      mark.detail += reading.text +
                     (reading.met ? "" : ", missed.\n" + wrap("  " + budget.advice(), "  ")) + '\n';
      if (!reading.met) mark.value = Mark::kNo;
      shows_profile = shows_profile || !(reading.met || budget.asks_for_parallelism());
    }
    std::set<std::string> kernels;
    for (const sim::LaunchCounters& launch : outcome.report.launches) {
      if ((request_.profile || (shows_profile && kernels.empty())) &&
          kernels.insert(launch.kernel).second)
        mark.detail += profile(launch);
    }
    if (exercise_.parts[i].budgets.empty()) mark.value = Mark::kAdvice;
    sheet_.add(mark);
  }
}

void Examination::check_kernels_for_large_sizes() {
  for (const sim::LaunchCounters& launch : rehearsals_.front().launches) {
    if (kernels_run_.contains(launch.kernel)) continue;
    const Trial trial = smallest_that_launches(launch.kernel, at_full_size(steps_.front()));
    if (trial.problem.work(trial.shape) > kMostWorkToCheck) {
      return sheet_.add_figure(kWhyNoMedal,
                               fmt::format("`{}` is launched only at sizes that are too large to "
                                           "check here. Let it run at small ones too.",
                                           launch.kernel));
    }
    const Outcome outcome = run(trial, kTimingBudgetMs);
    if (outcome.failed()) {
      return sheet_.add({outcome.report.has_errors() ? Topic::kSafe : Topic::kRight, Mark::kNo,
                         place(trial), describe_trouble(outcome, steps_.front().name)});
    }
  }
}

void Examination::time_ladder(std::vector<Step> worked) {
  const Problem& problem = *kind_.problems.front();
  const Shape size = full_size(kind_, exercise_.where, request_);
  if (kind_.library) worked.push_back(*kind_.library);
  worked.push_back(steps_.front());
  Ladder ladder{
      .condition = fmt::format("at size {} on {}", problem.name_of(size), require_device()),
      .is_measured = true};
  for (const Step& step : worked) {
    const Trial trial{problem, size, step};
    const Outcome outcome = run(trial, kTimingBudgetMs);
    if (&step == &worked.back() && outcome.failed())
      return sheet_.add(
          {Topic::kGpu, Mark::kNo, place(trial), as_lines(outcome.verdict.complaint)});
    if (outcome.timing) ladder.rungs.push_back({step.name, outcome.timing->milliseconds});
  }
  ladder.ms = ladder.rungs.back().ms;
  ladder.rungs.pop_back();
  sheet_.add_figure(kMeasuredLadder, ladder.to_csv());
}

void Examination::time_beside(const std::vector<Step>& worked) {
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const Trial trial{*kind_.problems.front(), full_size(kind_, exercise_.where, request_),
                      steps_[i]};
    const Outcome mine = run(trial, kTimingBudgetMs);
    const std::string here = place(trial);
    if (mine.failed()) {
      sheet_.add({kSimulated ? Topic::kRight : Topic::kGpu, Mark::kNo, here,
                  as_lines(mine.verdict.complaint)});
      continue;
    }
    if (worked.empty()) {  // The exercise was handed out without its solution.
      sheet_.add({Topic::kTime, Mark::kAdvice,
                  fmt::format("{} ms, {} on {}", three_digits(mine.timing->milliseconds), here,
                              device_of(steps_[i]))});
      continue;
    }
    const Outcome theirs = run({trial.problem, trial.shape, worked[i]}, kTimingBudgetMs);
    if (theirs.failed()) continue;
    const double ms = mine.timing->milliseconds, worked_ms = theirs.timing->milliseconds;
    sheet_.add({Topic::kTime, Mark::kAdvice,
                fmt::format("{} ms, and the worked step {} ms, {} on {}", three_digits(ms),
                            three_digits(worked_ms), here, device_of(steps_[i])),
                ms > 2 * worked_ms
                    ? fmt::format("That is {:.0f} times as long, so there is speed left to find.\n",
                                  ms / worked_ms)
                    : ""});
  }
}

}  // namespace course
