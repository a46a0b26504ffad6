// This file is the main program of every chapter. run_chapter(), at the end, reads the command line
// and makes a plan. A ChapterRun then performs each task of the plan, prints its tables, and writes
// the files that were asked for.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "common/harness/rehearsal.hpp"
#include "common/report/brief.hpp"
#include "common/report/estimates.hpp"
#include "common/report/plots.hpp"
#include "common/report/published.hpp"
#include "common/report/results.hpp"
#include "common/runner/code.hpp"
#include "common/runner/measuring.hpp"
#include "common/simulator/simulator.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/terminal.hpp"

namespace course {
namespace {

// A table that ran at this many sizes or more is followed by a summary.
constexpr std::size_t kSizesWorthASummary = 5;

void print_steps(const Chapter& chapter) {
  // These are the names of the roles, in the order of the enum Role.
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

class ChapterRun {
 public:
  ChapterRun(const Chapter& chapter, const Options& options)
      : chapter_(chapter), options_(options), step_runner_(chapter, options) {}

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
    if (!options_.report.empty()) {
      write_file(options_.report, to_page(chapter_.name, page_));
      fmt::print("\n{}", sim::describe_written_page(std::string(options_.report)));
    }
    if (!options_.draw.empty()) write_file(options_.draw, draw(launches_, options_.line));
    const sim::ShownText shown = sim::describe_shown(options_.inspection, page_.shown);
    fmt::print("{}", shown.tables);
    std::fflush(stdout);
    std::ranges::for_each(shown.errors, print_error);
    if (!shown.errors.empty()) return kBadInput;
    return failed_ ? kWrongResult : kSuccess;
  }

 private:
  void compare_steps(const Task& task, const Shape& asked) {
    const Shape size = size_to_run(task, asked, options_);
    const Experiment& experiment = *task.experiment;
    const Problem& problem = *experiment.problem;
    const std::vector<Result> results = step_runner_.at_size(task, size);
    if (!options_.brief)
      print_results({experiment.title, problem, results, experiment.shows_error});
    const std::size_t first = records_.size();
    for (const Result& result : results) keep_result(result);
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
      if (!slowest(steps.back().report)) continue;
      records[i].estimated_ms = sim::two_digits(whole_ms(steps.back().report));
      records[i].estimated_for = fmt::format("{} {}", problem.name_of(size), on_gpu(gpu));
      records[i].limiter = limiter_of(steps.back().report);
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
      if (options_.profile && report.program) fmt::print("\n{}", describe_program(report));
    }
  }

  void check_ragged(const Task& task) {
    const Experiment& experiment = *task.experiment;
    Table table{{"step", "correct", "sizes"}};
    std::vector<Result> results;
    for (const Step* step : task.steps) {
      const std::vector<Result> own = step_runner_.at_ragged_sizes(experiment, *step);
      const auto ran =
          std::ranges::count_if(own, [](const Result& result) { return !result.outcome.skipped; });
      table.rows.push_back(
          {step->name, describe_correctness(own.back().record), std::to_string(ran)});
      results.insert(results.end(), own.begin(), own.end());
    }
    print_heading(experiment.title, "ragged sizes");
    fmt::print("{}", table.to_text());
    for (const Result& result : results) keep_result(result);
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

  // This function returns the published figures, but only for steps whose code has not changed
  // since they were measured.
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

  // This function keeps a result for the files that finish() writes, and prints what went wrong in
  // it.
  void keep_result(const Result& result) {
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
    std::ranges::copy(outcome.report.shown, std::back_inserter(page_.shown));
    std::ranges::copy(outcome.report.playbacks, std::back_inserter(page_.playbacks));
    const std::string trouble = describe_trouble(outcome, chapter_.name + "/" + step->name);
    std::fflush(stdout);
    if (!trouble.empty()) fmt::print(stderr, "\n{}", trouble);
    failed_ = failed_ || outcome.failed();
  }

  const Chapter& chapter_;
  const Options& options_;
  StepRunner step_runner_;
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
    const sim::ChosenGpu chosen(sim::gpu_named(options->gpu));
    if (options->mode) return options->mode->run(chapter, *options);

    const bool has_no_table = options->list || (options->brief && options->tables.empty());
    const std::vector<Task> plan =
        has_no_table ? std::vector<Task>{} : make_plan(chapter, *options);
    print_wrapped(chapter.name + ": " + chapter.title, Colour::kBold);
    if (options->list) print_steps(chapter);
    ChapterRun run(chapter, *options);
    for (const Task& task : plan) run.perform(task);
    const int status = run.finish();
    if (status != kSuccess) return status;
    if (options->brief && chapter.highlight.then) return chapter.highlight.then(chapter);
    return argc == 1 && chapter.demonstrate ? chapter.demonstrate(chapter) : kSuccess;
  });
}

}  // namespace course
