// This file estimates the answers to a challenge, and checks the advice and the medal that each
// gets.

#include "common/testing/advice.hpp"

#include <algorithm>
#include <cmath>

#include "common/harness/rehearsal.hpp"
#include "common/harness/workbench.hpp"

namespace course::testing {

Challenge::Challenge(const std::filesystem::path& description,
                     std::shared_ptr<const Problem> problem, const std::string& size,
                     std::vector<Step> answers)
    : exercise_(read_exercise(in_source(description))),
      problem_(std::move(problem)),
      size_(problem_->parse_size(size)),
      answers_(std::move(answers)) {}

const Step& Challenge::step_of(const std::string& answer) const {
  const auto step = std::ranges::find(answers_, answer, &Step::name);
  REQUIRE_MESSAGE(step != answers_.end(), answer);
  return *step;
}

const sim::Report& Challenge::report_of(const std::string& answer) {
  const auto [entry, is_new] = reports_.try_emplace(answer);
  if (is_new) entry->second = estimate_step(step_of(answer), *problem_, size_, sim::gpu_named());
  REQUIRE_MESSAGE(slowest(entry->second) != nullptr, answer);
  return entry->second;
}

OverallAdvice Challenge::first_advice_for(const std::string& answer) {
  const sim::Report& report = report_of(answer);
  if (const auto overall = advise_overall(report, *problem_, size_)) return *overall;
  const sim::Estimate& estimate = slowest(report)->estimate.value();
  OverallAdvice advice{estimate.reason + ": " + estimate.advice};
  if (!estimate.remedies.empty())
    advice.ms = report.estimated_ms() - estimate.ms + estimate.remedies.front().ms;
  return advice;
}

void Challenge::check_path(const std::vector<AdvisedAnswer>& path, const std::string& last) {
  for (std::size_t i = 0; i < path.size(); ++i) {
    const std::string &answer = path[i].answer,
                      &next = i + 1 < path.size() ? path[i + 1].answer : last;
    const OverallAdvice advice = first_advice_for(answer);
    const double next_ms = ms_of(next);
    const std::string explanation = describe_estimate(*slowest(report_of(answer)));
    INFO(explanation, next, " takes ", next_ms);
    CHECK(contains(advice.text, path[i].advice));
    CHECK(next_ms < ms_of(answer));
    if (advice.ms)
      CHECK_MESSAGE(std::abs(*advice.ms / next_ms - 1) <= 0.25, "promised ", *advice.ms);
  }
}

void Challenge::check_right(const std::vector<std::string>& answers,
                            const std::string& size) const {
  Workbench workbench(*problem_, problem_->parse_size(size), 1);
  for (const std::string& answer : answers) {
    const Outcome outcome = workbench.run(step_of(answer), {});
    CHECK_MESSAGE(!outcome.failed(), describe_trouble(outcome, answer));
  }
}

std::string Challenge::medal_of(const std::string& answer) {
  const std::uint64_t outputs = problem_->extents(size_).output.count;
  Ladder ladder{.condition = "",
                .ms = ms_of(answer),
                .missed_budgets = missed_medal_budgets(exercise_, report_of(answer), outputs)};
  for (const Exercise::Medal& medal : exercise_.medals) {
    for (const std::string& step : {medal.slower, medal.faster})
      ladder.rungs.push_back({step, ms_of(step)});
  }
  return ladder.medal(exercise_);
}

}  // namespace course::testing
