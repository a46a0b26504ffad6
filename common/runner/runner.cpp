// The one runner: parse, make inputs, check, time, report.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "common/device/device.hpp"
#include "common/harness/rehearsal.hpp"
#include "common/report/brief.hpp"
#include "common/report/estimates.hpp"
#include "common/report/plots.hpp"
#include "common/report/published.hpp"
#include "common/report/results.hpp"
#include "common/runner/code.hpp"
#include "common/runner/plan.hpp"
#include "common/simulator/report/drawing.hpp"
#include "common/simulator/report/estimate_text.hpp"
#include "common/simulator/report/page.hpp"
#include "common/simulator/report/text.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"

namespace course {
namespace {

constexpr double kUsualBudgetMs = 100, kBenchmarkBudgetMs = 200;
constexpr std::size_t kSizesWorthASummary = 5;

void print_steps(const Chapter& chapter) {
  constexpr std::array kRoles = {"core", "further", "best", "baseline", "baseline"};
  for (const Experiment& experiment : chapter.experiments) {
    print_heading(experiment.title, "--table " + experiment.name +
                                        (experiment.on_request ? " (runs only when named)" : ""));
    Table table{{"step", "runs on", "kind", "idea"}};
    for (const Step& step : experiment.steps) {
      table.rows.push_back(
          {step.name, step.uses_gpu() ? "GPU" : "CPU", kRoles.at(step.role), step.idea});
    }
    fmt::print("{}", table.to_text());
  }
}

class Run {
 public:
  Run(const Chapter& chapter, const Options& options)
      : chapter_(chapter),
        options_(options),
        how_{.timing_budget_ms = options.once || options.ragged ? 0
                                 : options.bench                ? kBenchmarkBudgetMs
                                                                : kUsualBudgetMs,
             .hurry = !options.bench,
             .trace = !options.untraced,
             .simulation = options.ragged ? sim::Recording::Options{}
                                          : with_compiler(sim::Recording::kProfile,
                                                          sim::gpu_named(options.gpu))} {
    how_.simulation.loop_limit = options.loop_limit;
  }

  void perform(const Task& task) {
    if (options_.ragged) return check_ragged(task);
    if (task.sizes.empty()) return show_published(*task.experiment);
    const auto earlier = static_cast<std::ptrdiff_t>(records_.size());
    for (const Shape& size : task.sizes) compare_steps(task, size);
    if (task.sizes.size() < kSizesWorthASummary || !records_.back().ms) return;
    print_heading(task.experiment->title,
                  "all sizes, with the speed against the baseline in brackets");
    fmt::print("{}", summary_table({records_.begin() + earlier, records_.end()}).to_text());
  }

  int finish() {
    if (options_.brief && !records_.empty()) print_brief(records_);
    if (!options_.csv.empty()) write_file(options_.csv, to_csv(records_));
    if (!options_.plot.empty()) write_file(options_.plot, plot(plotted_));
    if (!options_.counters.empty())
      write_file(options_.counters, counter_table(launches_).to_csv());
    if (!options_.report.empty()) write_file(options_.report, to_page(chapter_.name, page_));
    if (!options_.draw.empty()) write_file(options_.draw, draw(launches_, options_.line));
    return failed_ ? kWrongResult : kSuccess;
  }

 private:
  Record to_record(const Experiment& experiment, const Step& step, const Outcome& outcome) const {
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

  // Time grows in step with the rows, so a slow step is judged and timed on the first few.
  Outcome extrapolate(const Problem& problem, const Step& step, const Shape& size) const {
    Shape part = size;
    part[0] = std::max(1, static_cast<int>(size[0] * step.limits.most_work / problem.work(size)));
    Outcome outcome = Workbench(problem, part, options_.seed).run(step, how_);
    if (outcome.timing) outcome.timing->milliseconds *= static_cast<double>(size[0]) / part[0];
    outcome.extrapolated = part != size;
    outcome.shape = size;
    if (step.workspace) outcome.workspace_bytes = workspace_bytes(problem, size, step);
    return outcome;
  }

  // Replaces each time with the median of several rounds through all the steps. They go there and
  // back, so that no step always finds the chip as one other has left it.
  void time_in_turns(Workbench& workbench, const Experiment& experiment,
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

  void compare_steps(const Task& task, const Shape& asked) {
    const Shape size = size_to_run(task, asked, options_);
    const Experiment& experiment = *task.experiment;
    const Problem& problem = *experiment.problem;
    Workbench workbench(problem, size, options_.seed);
    std::vector<Result> results;
    for (const Step* step : task.steps) {
      const Progress progress(fmt::format("{} at {}", step->name, problem.name_of(size)));
      const bool too_slow = !options_.once && problem.work(size) > step->limits.most_work;
      Outcome outcome = too_slow ? extrapolate(problem, *step, size) : workbench.run(*step, how_);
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

    if (!options_.brief)
      print_results({experiment.title, problem, results, experiment.shows_error});
    const std::size_t first = records_.size();
    for (const Result& result : results) take_in(result);
    if (size != asked)
      fmt::print("  {} is slow to simulate, so it is only estimated; --once runs it\n",
                 problem.name_of(asked));
    if (kSimulated && options_.estimates())
      estimate(experiment, results, options_.sizes.empty() ? experiment.sizes.usual : asked,
               std::span(records_).subspan(first));
  }

  void estimate(const Experiment& experiment, const std::vector<Result>& results, const Shape& size,
                std::span<Record> records) {
    const Problem& problem = *experiment.problem;
    const sim::Gpu& gpu = sim::gpu_named(options_.gpu);
    std::vector<Estimated> steps;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto& [step, outcome, record] = results[i];
      steps.push_back({step, outcome.failed() || outcome.skipped
                                 ? sim::Report{}
                                 : estimate_step(*step, problem, size, gpu)});
      const sim::LaunchCounters* launch = slowest(steps.back().report);
      if (!launch) continue;
      records[i].estimated_ms = sim::two_digits(steps.back().report.estimated_ms());
      records[i].estimated_for = fmt::format("{} {}", problem.name_of(size), on_gpu(gpu));
      records[i].limiter = to_string(launch->estimate->floors.front().limiter);
    }
    const auto uses_gpu = [](const Result& result) { return result.step->uses_gpu(); };
    if (options_.brief || std::ranges::none_of(results, uses_gpu)) return;

    const Records published = published_for(experiment, size);
    print_estimates(experiment.title, problem, size, gpu, steps, published);
    plot_published(published);
    for (auto& [step, report] : steps) {
      for (sim::LaunchCounters& launch : report.launches) {
        if (launch.kernel != step->name) launch.kernel = step->name + ", " + launch.kernel;
        page_.launches.push_back(launch);
      }
      if (options_.profile && slowest(report))
        fmt::print("\n{}", describe_estimate(*slowest(report)));
    }
  }

  void check_ragged(const Task& task) {
    const Experiment& experiment = *task.experiment;
    Table table{{"step", "correct", "sizes"}};
    std::vector<Result> results;
    for (const Step* step : task.steps) {
      const Progress progress(step->name);
      for (const Outcome& outcome : run_ragged(*experiment.problem, *step, options_.seed, how_)) {
        results.push_back({step, outcome, to_record(experiment, *step, outcome)});
      }
      const auto ran = std::count_if(results.begin(), results.end(), [&](const Result& result) {
        return result.step == step && !result.outcome.skipped;
      });
      table.rows.push_back(
          {step->name, describe_correctness(results.back().record), std::to_string(ran)});
    }
    print_heading(experiment.title, "ragged sizes");
    fmt::print("{}", table.to_text());
    for (const Result& result : results) take_in(result);
  }

  void show_published(const Experiment& experiment) {
    if (options_.sizes.empty()) show_published(experiment, experiment.sizes.usual);
    for (const std::string& size : options_.sizes)
      show_published(experiment, experiment.problem->parse_size(size));
  }

  void show_published(const Experiment& experiment, const Shape& size) {
    const Records published = published_for(experiment, size);
    if (published.empty()) return print_heading(experiment.title, "needs a GPU");
    print_heading(experiment.title, fmt::format("needs a GPU. Published for {} on {}",
                                                published.front().problem, devices_of(published)));
    fmt::print("{}", timing_table(published, experiment.shows_error).to_text());
    plot_published(published);
  }

  // Only those of steps whose code has not changed since.
  Records published_for(const Experiment& experiment, const Shape& size) const {
    Records figures =
        published_figures(chapter_.name, experiment.name + " " + experiment.problem->name_of(size));
    std::erase_if(figures, [&](const Record& figure) {
      const auto step = std::ranges::find(experiment.steps, figure.step, &Step::name);
      return step == experiment.steps.end() ||
             !contains({"", figure.code}, code_of(chapter_, *step));
    });
    return figures;
  }

  void plot_published(const Records& published) {
    for (Record record : published) {
      record.problem += " (published, not from this run)";
      const auto same = [&](const Record& r) {
        return r.problem == record.problem && r.step == record.step;
      };
      if (std::none_of(plotted_.begin(), plotted_.end(), same)) plotted_.push_back(record);
    }
  }

  void take_in(const Result& result) {
    const auto& [step, outcome, record] = result;
    records_.push_back(record);
    plotted_.push_back(record);
    for (const sim::LaunchCounters& launch : outcome.report.launches) {
      if (options_.profile)
        fmt::print("\n{}{}", launch.kernel == step->name ? "" : step->name + ", ", profile(launch));
      launches_.push_back(launch);
    }
    page_.findings.insert(page_.findings.end(), outcome.report.findings.begin(),
                          outcome.report.findings.end());
    const std::string trouble = describe_trouble(outcome, chapter_.name + "/" + step->name);
    std::fflush(stdout);
    if (!trouble.empty()) fmt::print(stderr, "\n{}", trouble);
    failed_ = failed_ || outcome.failed();
  }

  const Chapter& chapter_;
  const Options& options_;
  RunOptions how_;
  Records records_, plotted_;
  std::vector<sim::LaunchCounters> launches_;
  sim::Report page_;
  bool failed_ = false;
};

}  // namespace

int run_chapter(const Chapter& chapter, int argc, const char* const* argv) {
  return report_errors([&]() -> int {
    const std::optional<Options> options = parse_options(chapter, argc, argv);
    if (!options) return kSuccess;
    if (options->mode) return options->mode->run(chapter, *options);

    const bool has_no_table = options->list || (options->brief && options->tables.empty());
    const std::vector<Task> plan =
        has_no_table ? std::vector<Task>{} : make_plan(chapter, *options);
    print_wrapped(chapter.name + ": " + chapter.title, Colour::kBold);
    if (options->list) print_steps(chapter);
    Run run(chapter, *options);
    for (const Task& task : plan) run.perform(task);
    const int status = run.finish();
    if (status != kSuccess) return status;
    if (options->brief && chapter.highlight.then) return chapter.highlight.then(chapter);
    return argc == 1 && chapter.demonstrate ? chapter.demonstrate(chapter) : kSuccess;
  });
}

}  // namespace course
