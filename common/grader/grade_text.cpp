// This file prints a grade as text for the learner, and as a row of a CSV file for the instructor.

#include <fmt/format.h>

#include <algorithm>

#include "common/grader/grade.hpp"
#include "common/grader/wording.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

std::string indent(const std::string& text, std::size_t most_lines) {
  std::string indented;
  if (trim(text).empty()) return indented;
  const std::vector<std::string> lines =
      split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  for (std::size_t i = 0; i < std::min(most_lines, lines.size()); ++i)
    indented += lines[i].empty() ? "\n" : "      " + lines[i] + '\n';
  if (lines.size() > most_lines)
    indented += fmt::format("      ... and {} more lines\n", lines.size() - most_lines);
  return indented;
}

std::string yes_or_no(std::optional<bool> value) { return !value ? "" : *value ? "yes" : "no"; }

// values_of() returns the CSV cell of one counter. Spaces separate the values of several functions.
std::string values_of(const std::string& counter, const Exercise& exercise, const Grade& grade) {
  std::vector<std::string> values;
  for (const BudgetResult& result : grade.results.budgets) {
    const std::vector<Budget>& budgets = exercise.parts.at(result.part).budgets;
    for (std::size_t i = 0; i < budgets.size(); ++i) {
      if (budgets[i].counter() == counter)
        values.push_back(fmt::format("{:.6g}", result.readings.at(i).value));
    }
  }
  return join(values, " ");
}

}  // namespace

std::string Grade::reason() const {
  if (!grading_error.empty()) return "not marked: " + grading_error;
  const auto line = std::ranges::find(lines, GradeLine::kNo, &GradeLine::value);
  if (line == lines.end()) return passed() ? "" : "it was not judged";
  const std::string gist = line->topic == Topic::kBuilds ? first_error(line->detail)
                                                         : split(trim(line->detail), '\n').front();
  return fmt::format("{} = no: {}{}{}", to_string(line->topic), line->summary,
                     gist.empty() ? "" : ": ", gist);
}

std::string Grade::to_text(bool in_colour) const {
  // Longer text is cut. The 32 printed lines allow one from each lane of a warp.
  constexpr std::size_t kMostDetailLines = 60, kMostPrintedLines = 32;
  std::string text;
  for (const GradeLine& line : lines) {
    std::string value = line.value == GradeLine::kYes  ? "yes"
                        : line.value == GradeLine::kNo ? "NO "
                                                       : "   ";
    if (in_colour)
      value = paint(value, line.value == GradeLine::kYes ? Colour::kGreen : Colour::kRed);
    const bool has_matrices = line.topic == Topic::kRight || line.topic == Topic::kGpu;
    text += fmt::format("  {:9}  {}  {}\n{}", to_string(line.topic), value, line.summary,
                        indent(line.detail, has_matrices ? SIZE_MAX : kMostDetailLines));
  }
  if (!trim(printed).empty())
    text += "  It printed:\n" + indent(printed, is_of_one_case ? SIZE_MAX : kMostPrintedLines);
  if (results.variables && !results.variables->text.tables.empty()) {
    text += fmt::format("  Its variables {}:\n{}", to_string(results.variables->case_id),
                        indent(results.variables->text.tables, SIZE_MAX));
  }
  return text;
}

std::string points_to_text(double points) { return fmt::format("{:.10g}", points); }

// New columns are only added at the end of a row, so that older files stay valid. The medal's
// column follows the first 21 counters, and all newer counters come after the points.
static void append_counters(Table::Row& row, const Table::Row& counters,
                            const Table::Row& medal_and_points) {
  constexpr int kCountersBeforeMedal = 21;
  row.insert(row.end(), counters.begin(), counters.begin() + kCountersBeforeMedal);
  row.insert(row.end(), medal_and_points.begin(), medal_and_points.end());
  row.insert(row.end(), counters.begin() + kCountersBeforeMedal, counters.end());
}

Table::Row mark_columns() {
  Table::Row row = {"chapter",   "exercise", "file",   "seed",   "right",       "safe",
                    "efficient", "gpu",      "passed", "reason", "estimated_ms"};
  append_counters(row, Budget::all_counters(), {"medal", "same_as", "points", "out_of"});
  return row;
}

Table::Row mark_row(const std::string& chapter, const Exercise& exercise, const std::string& file,
                    std::uint64_t seed, const Grade& grade, const std::string& same_as) {
  Table::Row row = {chapter, exercise.name, file, std::to_string(seed)};
  for (const Topic topic : {Topic::kRight, Topic::kSafe, Topic::kEfficient, Topic::kGpu})
    row.push_back(yes_or_no(grade.has_passed(topic)));
  row.push_back(grade.grading_error.empty() ? yes_or_no(grade.passed()) : "");
  row.push_back(grade.reason());
  const std::optional<double> ms = grade.results.estimated_ms();
  row.push_back(ms ? sim::two_digits(*ms) : "");
  Table::Row counters;
  for (const std::string& counter : Budget::all_counters())
    counters.push_back(values_of(counter, exercise, grade));
  const std::string points =
      grade.grading_error.empty() ? points_to_text(grade.passed() ? exercise.points : 0) : "";
  append_counters(row, counters, {grade.medal, same_as, points, points_to_text(exercise.points)});
  return row;
}

}  // namespace course
