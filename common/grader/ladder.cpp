#include "common/grader/ladder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/simulator.hpp"
#include "common/support/table.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

std::string digits(const Ladder& ladder, double ms) {
  return ladder.is_measured ? three_digits(ms) : sim::two_digits(ms);
}

// Times are compared as they are shown, so that the table never contradicts the medal.
double rounded(const Ladder& ladder, double ms) { return std::stod(digits(ladder, ms)); }

// A medal's time that the instructor gave is shown with all of its digits.
std::string exact_digits(const Ladder& ladder, double ms) {
  return rounded(ladder, ms) == ms ? digits(ladder, ms) : fmt::format("{:g}", ms);
}

// Unless its time is given, each lies as many times below the slower of its steps as above the
// faster.
std::vector<Ladder::Rung> medal_lines(const Ladder& ladder, const Exercise& exercise) {
  std::vector<Ladder::Rung> lines;
  for (const Exercise::Medal& medal : exercise.medals) {
    if (medal.ms) lines.push_back({medal.name, *medal.ms});
    const auto slower = std::ranges::find(ladder.rungs, medal.slower, &Ladder::Rung::name),
               faster = std::ranges::find(ladder.rungs, medal.faster, &Ladder::Rung::name);
    if (!medal.ms && slower != ladder.rungs.end() && faster != ladder.rungs.end())
      lines.push_back({medal.name, rounded(ladder, std::sqrt(slower->ms * faster->ms))});
  }
  return lines;
}

// What the lowest medal that has not been earned still needs. It is empty after the highest.
std::string way_to_next_medal(const Ladder& ladder, const std::vector<Ladder::Rung>& lines) {
  for (const Ladder::Rung& line : lines) {
    std::string text;
    if (line.ms < rounded(ladder, ladder.ms))
      text = fmt::format("For {}, bring it down to {} ms.\n", line.name,
                         exact_digits(ladder, line.ms));
    for (const Ladder::MissedBudget& missed : ladder.missed_budgets) {
      if (missed.medal != line.name) continue;
      text += fmt::format("For {}, it must also meet a budget.\n  {}, missed.\n{}\n", line.name,
                          missed.reading, wrap("  " + missed.advice, "  "));
    }
    if (!text.empty()) return text;
  }
  return "";
}

}  // namespace

std::vector<Ladder::MissedBudget> missed_medal_budgets(const Exercise& exercise,
                                                       const sim::Report& report,
                                                       std::uint64_t outputs) {
  std::vector<Ladder::MissedBudget> missed;
  for (const Exercise::Medal& medal : exercise.medals) {
    for (const Budget& budget : medal.budgets) {
      const Budget::Reading reading = budget.read(report, outputs);
      if (!reading.met) missed.push_back({medal.name, reading.text, budget.advice()});
    }
  }
  return missed;
}

// Times that are given as numbers mean an estimate for an H100.
bool is_for_a_medal(const Exercise& exercise, const Request& request) {
  return request.size.empty() &&
         (!exercise.has_medal_times() || &sim::gpu_named(request.gpu) == &sim::gpu_named());
}

std::string Ladder::medal(const Exercise& exercise) const {
  std::string earned;
  for (const Rung& line : medal_lines(*this, exercise)) {
    if (std::ranges::count(missed_budgets, line.name, &MissedBudget::medal) > 0) break;
    if (rounded(*this, ms) <= line.ms) earned = line.name;
  }
  return earned;
}

std::string Ladder::to_text(const Exercise& exercise,
                            const std::vector<Rung>& earlier_tries) const {
  const std::vector<Rung> lines = medal_lines(*this, exercise);
  struct Row : Rung {
    bool has_bar;
  };
  std::vector<Row> rows;
  rows.reserve(lines.size());
  for (const Rung& line : lines) rows.push_back({{"--- " + line.name + " ---", line.ms}, false});
  for (const std::vector<Rung>& group : {rungs, earlier_tries, {{"THIS TRY", ms}}}) {
    for (const Rung& rung : group)
      rows.push_back({{rung.name, rounded(*this, rung.ms), rung.note}, true});
  }
  std::ranges::stable_sort(rows, std::greater{}, &Row::ms);

  constexpr double kLongestBar = 24;
  Table table{{"", is_measured ? "measured ms" : "estimated ms", "speed", ""}};
  for (const Row& row : rows) {
    const auto bar = static_cast<std::size_t>(std::ceil(kLongestBar * rows.back().ms / row.ms));
    table.rows.push_back(
        {row.name, exact_digits(*this, row.ms), std::string(row.has_bar ? bar : 0, '#'), row.note});
  }
  return table.to_text() + way_to_next_medal(*this, lines);
}

}  // namespace course
