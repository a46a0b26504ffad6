// This file runs one step on data from the user's files.

#include "common/runner/own_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/device/check.hpp"
#include "common/simulator/simulator.hpp"
#include "common/support/terminal.hpp"

namespace course {

Choice choose_step(const Chapter& chapter, const Options& options, std::string_view usual) {
  if (options.steps.size() > 1)
    throw InputError("your own data goes through one step; give --step once");
  const std::string_view name = options.steps.empty() ? usual : options.steps[0];
  for (const Experiment& experiment : chapter.experiments) {
    if (!options.allows_table(experiment.name)) continue;
    for (const Step& step : experiment.steps) {
      if (step.name == name && step.role != kCeiling) return {experiment, step};
    }
  }
  throw InputError(
      fmt::format("step '{}' cannot work on your data; choose another from --list", name));
}

bool can_be_checked(std::span<const float> a, std::span<const float> b, int terms,
                    std::span<const float> addends) {
  const auto largest = [](std::span<const float> values) {
    double most = 0;
    for (const double value : values)
      most = std::isnan(value) ? INFINITY : std::max(most, std::abs(value));
    return most;
  };
  if (largest(a) * largest(b) * terms + largest(addends) < std::numeric_limits<float>::max())
    return true;
  print_warning("the inputs hold NaN, infinite or huge values, so the result is not checked");
  return false;
}

bool run_on_own_data(Workbench& workbench, const Step& step, const std::string& subject,
                     bool check) {
  // The simulator may take minutes for more than this, in the unit of Problem::work().
  constexpr double kMuchWork = 1e9;
  if (kSimulated && step.uses_gpu() && workbench.work() > kMuchWork) {
    print_warning("this is large for the simulator, and may take minutes; Ctrl-C stops it");
    sim::LaunchProgress::is_wanted = true;
  }
  const Outcome outcome = [&] {
    const Progress progress(fmt::format("running {} on {}", step.name, device_of(step)));
    return workbench.run(step, {.trace = false, .check = check});
  }();
  if (outcome.skipped) {
    throw InputError(
        fmt::format("step {} cannot run: {}; choose another", step.name, *outcome.skipped));
  }
  fmt::print(stderr, "{}", describe_trouble(outcome, subject));
  return !outcome.failed();
}

}  // namespace course
