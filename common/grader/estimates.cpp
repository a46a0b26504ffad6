// This file asks the simulator for the time of an answer and of the worked answers, at the timed
// size. Each run here is a rehearsal: the host code runs, and a launch is estimated instead of run
// in full.

#include "common/grader/estimates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "common/device/check.hpp"
#include "common/grader/advice.hpp"
#include "common/grader/case_list.hpp"
#include "common/grader/ladder.hpp"
#include "common/grader/limits.hpp"
#include "common/harness/project.hpp"
#include "common/harness/rehearsal.hpp"
#include "common/report/published.hpp"
#include "common/simulator/simulator.hpp"
#include "common/source/includes.hpp"
#include "common/support/files.hpp"
#include "common/support/process.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

// This is the time limit for the estimate of one function.
constexpr int kSecondsPerEstimate = 240;

// why_there_is_no_estimate() returns why the run has no estimate, or nothing if it has one. Every
// launch needs an estimate, because a total that left one out would be too short.
std::optional<std::string> why_there_is_no_estimate(const sim::Report& report) {
  if (report.has_errors()) return describe(report.findings.front());
  for (const sim::LaunchCounters& launch : report.launches) {
    if (!launch.estimate) return describe_estimate(launch);
  }
  return report.launches.empty() ? std::optional("") : std::nullopt;
}

// on_random_inputs() returns a step that fills its inputs with random data first. A rehearsal's
// inputs are otherwise zeros, and a kernel could win a medal by skipping zeros.
Step on_random_inputs(Step step) {
  step.call = [call = step.call](const Operands& x) {
    const std::vector<Extent> inputs = x.problem->extents(x.shape).inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      Bytes values(inputs[i].bytes());
      inputs[i].fill(values, i);
      check(cudaMemcpy(const_cast<void*>(x.inputs[i]), values.data(), values.size(),
                       cudaMemcpyHostToDevice),
            "filling an input");
    }
    call(x);
  };
  return step;
}

// launches_whose_results_matter() returns how many of the first launches must really be run. A
// launch that is only estimated stores nothing, so a later launch reads zeros instead of its
// results. That matters only if the later launch's addresses or branches depend on the data. So all
// launches before the last such launch must run.
std::size_t launches_whose_results_matter(const sim::Report& report) {
  for (std::size_t before = report.launches.size(); before-- > 0;) {
    const std::optional<sim::Estimate>& estimate = report.launches[before].estimate;
    if (!estimate || estimate->depends_on_data) return before;
  }
  return 0;
}

// This class makes estimates for one exercise, at the requested size and for the requested GPU.
class Estimator {
 public:
  Estimator(const Exercise& exercise, const Kind& kind, const Request& request)
      : exercise_(exercise),
        kind_(kind),
        problem_(*kind.problems.front()),
        size_(requested_size(kind, exercise.where, request)),
        gpu_(sim::gpu_named(request.gpu)) {}

  std::string condition() const {
    return fmt::format("at size {} {}", problem_.name_of(size_), on_gpu(gpu_));
  }

  sim::Report estimate(const Step& step) const {
    const RunLimits limits(kSecondsPerEstimate, problem_.extents(size_).bytes());
    sim::Recording::Options options{.mode = sim::Recording::kOnlyEstimate, .gpu = &gpu_};
    if (!exercise_.is_challenge()) return rehearse(step, problem_, size_, options);
    // Once the earlier launches have run, another launch may turn out to depend on data. So this
    // loop repeats until no more launches need to run.
    for (;;) {
      sim::Report report = rehearse(on_random_inputs(step), problem_, size_, options);
      const std::size_t needed = launches_whose_results_matter(report);
      if (needed <= options.launches_to_run) return report;
      options.launches_to_run = needed;
    }
  }

  // summarise() summarises the estimates of one function. It also removes from `report` the advice
  // for kernels that came with the exercise, because the web page may show that report.
  EstimateResult summarise(sim::Report& report, const Request& request) const {
    EstimateResult result;
    if (const std::optional<std::string> cause = why_there_is_no_estimate(report)) {
      result.explanation = *cause;
      return result;
    }
    const sim::Report own = keep_advice_for_learner(report, exercise_, request.source);
    const sim::LaunchCounters& shown = *sim::slowest(own.launches.empty() ? report : own);
    const bool wants_profile = request.profile && !request.size.empty();
    result.ms = report.estimated_ms();
    result.is_least = std::ranges::any_of(report.launches, [](const sim::LaunchCounters& launch) {
      return launch.estimate->is_lower_bound;
    });
    result.launches = report.launches.size();
    result.own_launches = own.launches.size();
    result.explanation = describe_estimate(shown) + (wants_profile ? profile(shown) : "");
    // Only a challenge gets overall advice, because other exercises prescribe their method. The
    // advice is also left out with --size, where partly filled tiles may be most of the work.
    if (!exercise_.is_challenge() || !request.size.empty() || result.is_least) return result;
    if (const std::optional<OverallAdvice> advice = advise_overall(report, problem_, size_)) {
      result.overall_advice = advice->text;
      result.advised_ms = advice->ms;
    }
    return result;
  }

  // cached_times() returns the time of each function of a worked answer. `make` computes the times,
  // and is called only if they are not in the build's cache.
  std::vector<double> cached_times(const std::filesystem::path& file,
                                   const std::function<std::vector<double>()>& make) const {
    const auto built_at =
        last_write_time(own_folder() / "course-examiner").time_since_epoch().count();
    std::string inputs = fmt::format("{} {} {}", built_at, read_file(exercise_.description),
                                     read_file(exercise_.kind));
    std::set<std::filesystem::path> sources;
    add_with_headers(file, include_folders(), sources);
    for (const std::filesystem::path& source : sources) inputs += read_file(source);
    const std::string subject = exercise_.description.string() + condition() + file.string();
    std::istringstream times(
        sim::cached(subject, inputs, [&] { return fmt::to_string(fmt::join(make(), " ")); }));
    return {std::istream_iterator<double>(times), {}};
  }

  // times_of_worked() returns the times of a worked answer. The list is empty if that file does not
  // build, which is not the learner's fault.
  std::vector<double> times_of_worked(const std::filesystem::path& file) const {
    return cached_times(file, [&] {
      std::vector<double> times;
      try {
        const Plugin worked(exercise_, kind_, file);
        worked.build(Build::kUnchecked);
        for (const Step& step : worked.load()) times.push_back(estimate(step).estimated_ms());
      } catch (const BuildError&) {
      }
      return times;
    });
  }

  Ladder ladder(const sim::Report& report) const {
    const std::uint64_t outputs = problem_.extents(size_).output.count;
    Ladder ladder{.condition = condition(),
                  .ms = report.estimated_ms(),
                  .missed_budgets = missed_medal_budgets(exercise_, report, outputs)};
    for (const std::filesystem::path& file : exercise_.worked_steps) {
      for (const double time : times_of_worked(file)) {
        // A time of 0 means that the step has no estimate.
        if (time > 0) ladder.rungs.push_back({name_of_file(file), time});
      }
    }
    for (const Record& figure : published_figures()) {
      if (kind_.library && figure.step == kind_.library->name && figure.ms &&
          figure.problem.ends_with(" " + problem_.name_of(size_)) &&
          lower_case(figure.device).find(gpu_.name) != std::string::npos) {
        ladder.rungs.push_back({figure.step, *figure.ms, "measured " + on_gpu(gpu_)});
        break;
      }
    }
    return ladder;
  }

 private:
  const Exercise& exercise_;
  const Kind& kind_;
  const Problem& problem_;
  const Shape size_;
  const sim::Gpu& gpu_;
};

}  // namespace

sim::Report add_estimates(const Task& task, const std::vector<Step>& steps) {
  const Exercise& exercise = task.exercise;
  const Request& request = task.request;
  Results& results = task.state.results;
  const Estimator estimator(exercise, task.kind, request);
  results.estimated_for = estimator.condition();
  const sim::ChosenGpu chosen(sim::gpu_named(request.gpu));
  const Step needing{.name = exercise.name, .needs = task.kind.needs};
  if (const Requirement* need = needing.unmet_need()) {
    results.estimates.push_back(
        {.function = "", .explanation = "That GPU cannot run it: " + need->otherwise + "."});
    return {};
  }
  const bool has_worked = exercise.has_solution();
  const bool is_the_worked =
      has_worked && read_file(request.source) == read_file(exercise.solution);
  std::vector<double> worked;
  if (has_worked && !is_the_worked && !exercise.is_challenge())
    worked = estimator.times_of_worked(exercise.solution);

  sim::Report all;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    sim::Report report = estimator.estimate(steps[i]);
    if (is_the_worked) worked.push_back(report.estimated_ms());
    EstimateResult result = estimator.summarise(report, request);
    if (steps.size() > 1) result.function = steps[i].name;
    if (i < worked.size()) result.worked_ms = worked[i];
    results.estimates.push_back(result);
    if (result.ms)
      all.launches.insert(all.launches.end(), report.launches.begin(), report.launches.end());
  }
  if (has_worked && equivalent(request.source, exercise.solution))
    estimator.cached_times(exercise.solution, [&] { return worked; });

  // A time that is only a lower bound cannot be ranked on a ladder.
  const EstimateResult& only = results.estimates.front();
  if (exercise.is_challenge() && only.ms && !only.is_least) results.ladder = estimator.ladder(all);
  return all;
}

}  // namespace course
