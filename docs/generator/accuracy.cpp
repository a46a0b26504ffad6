// This file runs the simulator's estimates, and pairs each with a time that a real GPU measured.

#include "docs/generator/accuracy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "common/device/check.hpp"
#include "common/harness/project.hpp"
#include "common/report/records.hpp"
#include "common/simulator/simulator.hpp"
#include "common/source/includes.hpp"
#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/process.hpp"
#include "common/support/svg.hpp"
#include "common/support/temporary.hpp"
#include "common/support/text.hpp"

namespace course::docs {
namespace {

std::string output_of_run(const Command& command) {
  const Finished finished = capture_program(command);
  if (finished.status != 0) throw InputError(trim(finished.output));
  return finished.output;
}

std::string run_for_csv(Command command) {
  const TemporaryFolder folder;
  command.insert(command.end(), {"--csv", folder / "rows.csv"});
  output_of_run(command);
  return read_file(folder / "rows.csv");
}

// This function caches a command's output, because the tests and the docs need the same estimates,
// which take minutes in all. The cache's key covers the program, the simulator's library and any
// source file that the program is given.
std::string cached_output(const Command& command, const std::filesystem::path& source,
                          const std::function<std::string()>& run) {
  if constexpr (kSimulated) {
    std::set<std::filesystem::path> files = {
        command.front(), own_folder() / "../toolkit/lib64/libcourse_runtime.so"};
    if (!source.empty()) add_with_headers(source, {course_folder()}, files);
    std::string inputs;
    for (const std::filesystem::path& file : files) inputs += fingerprint(read_file(file));
    return sim::cached(join(command, " "), inputs, run);
  }
  return run();
}

Table csv_of(const Command& command, const std::filesystem::path& source = {}) {
  return Table::from_csv(cached_output(command, source, [&] { return run_for_csv(command); }));
}

std::string program(const std::string& name) { return own_folder().parent_path() / "bin" / name; }

}  // namespace

EstimateAccuracy accuracy_of(const std::vector<Trial>& trials) {
  EstimateAccuracy accuracy{};
  std::vector<double> errors;
  for (const Trial& trial : trials) {
    const double ratio = trial.estimated / trial.measured;
    errors.push_back(std::abs(ratio - 1));
    accuracy.within_two += (0.5 <= ratio && ratio <= 2) / static_cast<double>(trials.size());
    for (const Trial& slower : trials) {
      if (slower.problem != trial.problem || slower.measured < 1.3 * trial.measured) continue;
      ++accuracy.pairs;
      accuracy.pairs_in_order += slower.estimated > trial.estimated;
    }
  }
  std::ranges::sort(errors);
  accuracy.median_error = (errors.at(errors.size() / 2) + errors.at((errors.size() - 1) / 2)) / 2;
  return accuracy;
}

Calibration::Calibration(const std::string& name, std::string gpu) : gpu(std::move(gpu)) {
  const std::string stem = course_folder() / "docs/calibration" / name;
  estimated = csv_of({program("course-sim"), stem + ".cu", "--gpu", this->gpu, "-std=c++20",
                      "-I" + course_folder().string(), "-lcuda"},
                     stem + ".cu");
  measured = Table::from_csv(read_file(stem + ".csv"));
  if (measured.rows.size() != estimated.rows.size())
    throw InputError(name + ".cu has changed; measure it again");
}

std::vector<Trial> Calibration::trials(const std::string& column) const {
  std::vector<Trial> trials;
  trials.reserve(measured.rows.size());
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    const std::string& kernel = measured.cell(i, "kernel");
    trials.push_back({kernel.substr(0, kernel.find_first_of("_<")),
                      std::stod(measured.cell(i, gpu + "_ms")),
                      std::stod(estimated.cell(i, column))});
  }
  return trials;
}

std::vector<Trial> trials_of_chapter(const std::string& chapter, const std::string& only_table) {
  const Records published =
      records_from_csv(read_file(course_folder() / "docs/benchmarks" / (chapter + ".csv")));
  std::set<std::string> problems;
  for (const Record& record : published) {
    const bool is_wanted = only_table.empty() || record.problem.starts_with(only_table + ' ');
    if (is_wanted && record.device.starts_with("NVIDIA")) problems.insert(record.problem);
  }
  std::vector<Trial> trials;
  for (const std::string& problem : problems) {
    const std::vector<std::string> words = split(problem, ' ');
    Command command{program(chapter), "--table", words.at(0), "--size", words.at(1)};
    for (const Record& record : of_problem(published, problem)) {
      if (record.device.starts_with("NVIDIA"))
        command.insert(command.end(), {"--step", record.step});
    }
    const Table table = csv_of(command);
    for (const Record& record : of_problem(published, problem)) {
      for (std::size_t i = 0; i < table.rows.size(); ++i) {
        if (table.cell(i, "step") == record.step && record.ms &&
            !table.cell(i, "estimated_ms").empty())
          trials.push_back({problem, *record.ms, std::stod(table.cell(i, "estimated_ms"))});
      }
    }
  }
  return trials;
}

std::vector<WholeProgram> whole_programs() {
  const std::string stem = course_folder() / "docs/calibration/programs";
  const Command command{program("course-sim"), stem + ".cu", "--gpu", "h200", "--estimate"};
  const std::string output =
      cached_output(command, stem + ".cu", [&] { return output_of_run(command); });
  const Table measured = Table::from_csv(read_file(stem + ".csv"));
  std::vector<WholeProgram> programs;
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    const std::string &name = measured.cell(i, "program"), label = "program " + name + ": ";
    const std::size_t at = output.find(label);
    if (at == std::string::npos) throw InputError("programs.cu has changed; measure it again");
    programs.push_back({name,
                        {name.substr(0, name.find('_')), std::stod(measured.cell(i, "h200_ms")),
                         std::stod(output.substr(at + label.size()))}});
  }
  return programs;
}

std::string plot_trials(const std::vector<Trial>& held_out, const std::vector<Trial>& steps) {
  constexpr double kLeft = 80, kBottom = 470, kDecade = 80, kLeast = 0.01, kMost = 3000;
  const auto x = [&](double ms) { return kLeft + 1.3 * kDecade * std::log10(ms / kLeast); };
  const auto y = [&](double ms) { return kBottom - kDecade * std::log10(ms / kLeast); };
  Svg svg;
  for (const double ms : {0.01, 0.1, 1.0, 10.0, 100.0, 1000.0}) {
    svg.line(x(ms), y(kLeast), x(ms), y(kMost), Svg::kPale);
    svg.line(x(kLeast), y(ms), x(kMost), y(ms), Svg::kPale);
    svg.text(x(ms), kBottom + 18, fmt::format("{:g}", ms), {12, Svg::Anchor::kMiddle, Svg::kGrey});
    svg.text(kLeft - 8, y(ms) + 4, fmt::format("{:g}", ms), {12, Svg::Anchor::kEnd, Svg::kGrey});
  }
  svg.text(x(5), kBottom + 40, "measured on an H100, in ms", {12, Svg::Anchor::kMiddle});
  svg.text(22, y(5), "estimated, in ms",
           {.size = 12, .anchor = Svg::Anchor::kMiddle, .upwards = true});
  svg.line(x(kLeast), y(kLeast), x(kMost), y(kMost), Svg::kGrey);
  svg.line(x(kLeast), y(2 * kLeast), x(kMost / 2), y(kMost), "#c4cbd3");
  svg.line(x(2 * kLeast), y(kLeast), x(kMost), y(kMost / 2), "#c4cbd3");
  for (const Trial& trial : steps)
    svg.circle(x(trial.measured), y(trial.estimated), 3.5, Svg::kOrange);
  for (const Trial& trial : held_out)
    svg.circle(x(trial.measured), y(trial.estimated), 3.5, Svg::kBlue);
  svg.text(kLeft + 14, 62, "● held-out kernels", {.colour = Svg::kBlue});
  svg.text(kLeft + 14, 82, "● steps of chapters 02, 03 and 05", {.colour = Svg::kOrange});
  svg.text(kLeft + 14, 102, "The pale lines are twice and half.", {.colour = Svg::kGrey});
  return svg.finish(x(kMost) + 24, kBottom + 54);
}

}  // namespace course::docs
