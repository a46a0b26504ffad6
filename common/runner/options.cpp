// This file defines a chapter's command line with the library CLI11, and refuses options that
// cannot work.

#include "common/runner/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/device/check.hpp"
#include "common/runner/chapter.hpp"
#include "common/simulator/simulator.hpp"
#include "common/support/command_line.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

using Names = std::vector<std::string>;

void require_known(const Names& asked, const Names& known, std::string_view kind) {
  for (const std::string& name : asked) {
    if (contains(known, name)) continue;
    throw InputError(
        fmt::format("there is no {} '{}'; choose from {}", kind, name, join(known, ", ")));
  }
}

// If the user gave any of the mode's arguments, this function chooses the mode and stores the
// arguments.
void choose_mode_if_given(const CLI::App& app, const Mode& mode, Options& options) {
  Names required, missing;
  std::map<std::string, std::string> given;
  for (const Mode::Argument& argument : mode.arguments) {
    const CLI::Option& option = *app.get_option(argument.name);
    if (option) given[argument.name] = option.results().front();
    if (argument.required) required.push_back(argument.name);
    if (argument.required && !option) missing.push_back(argument.name);
  }
  if (given.empty()) return;
  if (options.mode) {
    throw InputError(fmt::format("{} does not go with {}; see --help", given.begin()->first,
                                 options.given.begin()->first));
  }
  if (!missing.empty()) {
    throw InputError(
        fmt::format("{} is missing; give all of {}", missing[0], join(required, ", ")));
  }
  options.mode = &mode;
  options.given = given;
}

void validate(const Chapter& chapter, const Options& options) {
  Names tables, steps;
  for (const Experiment& experiment : chapter.experiments) {
    tables.push_back(experiment.name);
    if (!options.allows_table(experiment.name)) continue;
    for (const Step& step : experiment.steps) {
      if (!contains(steps, step.name)) steps.push_back(step.name);
    }
  }
  sim::gpu_named(options.gpu);
  require_known(options.tables, tables, "table");
  require_known(options.steps, steps, "step");

  sim::require_valid(options.inspection);
  if (!options.inspection.shows.empty() && options.steps.size() != 1)
    throw InputError("--show means a line of one step; choose it with one --step");

  if (!kSimulated && (options.asks_for_counters() || options.inspection.is_wanted() ||
                      options.gpu != Options{}.gpu)) {
    throw InputError(
        fmt::format("counters and estimates come from the simulator, as do variables, and this is "
                    "the gpu build; use ./course run {} with the same options, or see "
                    "docs/profiling.md",
                    chapter.name.substr(0, 2)));
  }
  for (const auto& [path, extension] : {std::pair{options.csv, ".csv"},
                                        {options.counters, ".csv"},
                                        {options.plot, ".svg"},
                                        {options.draw, ".svg"},
                                        {options.report, ".html"}}) {
    if (!path.empty()) require_output(path, extension);
  }
}

}  // namespace

std::optional<Options> parse_options(const Chapter& chapter, int argc, const char* const* argv) {
  Options options{};
  CLI::App app(chapter.title, chapter.name);
  const auto repeatable = [&](const std::string& name, Names& values, const std::string& help) {
    return app.add_option(name, values, help + " (can be repeated)")->allow_extra_args(false);
  };
  const std::string_view syntax = chapter.experiments.front().problem->size_syntax();

  app.add_flag("--list", options.list, "List the tables and their steps");
  app.add_flag("--all", options.all, "Run the further steps too");
  repeatable("--step", options.steps, "Run this step only")->type_name("NAME");
  repeatable("--table", options.tables, "Run this table only")->type_name("NAME");
  auto* size =
      repeatable("--size", options.sizes, fmt::format("N or {}", syntax))->type_name("SIZE");
  app.add_option("--seed", options.seed, "Seed of the random inputs")->check(whole_number());
  auto* once =
      app.add_flag("--once", options.once, "Run each step once, untimed, as profilers like");
  auto* bench = app.add_flag("--bench", options.bench, "Run every step at the benchmark's sizes")
                    ->excludes(size, once);
  auto* csv = app.add_option("--csv", options.csv, "Write the results here")->type_name("F");
  auto* plot =
      app.add_option("--plot", options.plot, "Plot the rates")->type_name("F.svg")->excludes(once);
  auto* ragged =
      app.add_flag("--ragged", options.ragged, "Check steps on many awkward sizes, untimed")
          ->excludes(size, bench, plot);

  auto* untraced = app.add_flag("--no-trace", options.untraced, "Run faster, without counters");
  auto* profile = app.add_flag("--profile", options.profile, "Show counters line by line");
  auto* counters =
      app.add_option("--counters", options.counters, "Write counters as CSV")->type_name("F");
  auto* draw = app.add_option("--draw", options.draw, "Draw each line's sectors or banks")
                   ->type_name("F.svg");
  auto* line = app.add_option("--line", options.line, "Draw this line only")->needs(draw);
  auto* gpu =
      app.add_option("--gpu", options.gpu, "Estimate for this GPU: " + join(sim::gpu_names(), ", "))
          ->type_name("NAME");
  auto* report = app.add_option("--report", options.report,
                                "Write estimates, counters and findings as one web page")
                     ->type_name("F.html");
  options.loop_limit = sim::Recording::kDefaultLoopLimit;
  auto* limit =
      app.add_option("--loop-limit", options.loop_limit, "Loop trips after which a block is stuck")
          ->check(whole_number());
  auto* show = sim::add_inspection_options(app, options.inspection);
  for (const char* name : {"--show", "--block", "--launch", "--thread", "--visit"})
    app.get_option(name)->group("On the simulator");
  for (auto* option : {profile, counters, draw, gpu, report, show})
    option->excludes(untraced, ragged, bench);
  once->excludes(gpu, report);
  for (auto* option : {untraced, profile, counters, draw, line, gpu, report, limit})
    option->group("On the simulator");

  for (const Mode& mode : chapter.modes) {
    for (const Mode::Argument& argument : mode.arguments) {
      auto* option = argument.value.empty()
                         ? app.add_flag(argument.name, argument.help)
                         : app.add_option(argument.name, argument.help)->type_name(argument.value);
      option->group(mode.heading)
          ->excludes(size, bench, ragged, csv, plot, profile, counters, draw, gpu, report, show);
    }
  }

  const std::vector<CLI::Option*> others =
      app.get_options([&](const CLI::Option* option) { return option != app.get_help_ptr(); });
  auto* brief = app.add_flag("--brief", options.brief, "Show only the short result of the tour");
  for (auto* option : others) brief->excludes(option);

  if (!parse_command_line(app, argc, argv)) return std::nullopt;
  for (const Mode& mode : chapter.modes) choose_mode_if_given(app, mode, options);
  if (options.brief && !chapter.highlight.table.empty()) {
    options.tables = {chapter.highlight.table};
    options.steps = chapter.highlight.steps;
    options.sizes = chapter.highlight.sizes;
  }
  options.inspection.records_playback = !options.report.empty();
  validate(chapter, options);
  return options;
}

}  // namespace course
