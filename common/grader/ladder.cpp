// This file works out the time that each medal needs, awards the medal, and prints the ladder.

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

// rounded() times are compared as they are shown, so that the table never contradicts the medal.
double rounded(const Ladder& ladder, double ms) { return std::stod(digits(ladder, ms)); }

// A medal's time that the instructor gave is shown with all of its digits.
std::string exact_digits(const Ladder& ladder, double ms) {
  return rounded(ladder, ms) == ms ? digits(ladder, ms) : fmt::format("{:g}", ms);
}

// medal_thresholds() returns the time that each medal needs. Unless the description gives that
// time, it is the geometric mean of the times of the medal's two steps.
std::vector<Ladder::Rung> medal_thresholds(const Ladder& ladder, const Exercise& exercise) {
  std::vector<Ladder::Rung> thresholds;
  for (const Exercise::Medal& medal : exercise.medals) {
    if (medal.ms) thresholds.push_back({medal.name, *medal.ms});
    const auto slower = std::ranges::find(ladder.rungs, medal.slower, &Ladder::Rung::name),
               faster = std::ranges::find(ladder.rungs, medal.faster, &Ladder::Rung::name);
    if (!medal.ms && slower != ladder.rungs.end() && faster != ladder.rungs.end())
      thresholds.push_back({medal.name, rounded(ladder, std::sqrt(slower->ms * faster->ms))});
  }
  return thresholds;
}

// way_to_next_medal() returns what the answer still needs for the next medal. The text is empty
// after the highest medal.
std::string way_to_next_medal(const Ladder& ladder, const std::vector<Ladder::Rung>& thresholds) {
  for (const Ladder::Rung& threshold : thresholds) {
    std::string text;
    if (threshold.ms < rounded(ladder, ladder.ms))
      text = fmt::format("For {}, bring it down to {} ms.\n", threshold.name,
                         exact_digits(ladder, threshold.ms));
    for (const Ladder::MissedBudget& missed : ladder.missed_budgets) {
      if (missed.medal != threshold.name) continue;
      text += fmt::format("For {}, it must also meet a budget.\n  {}, missed.\n{}\n",
                          threshold.name, missed.reading, wrap("  " + missed.advice, "  "));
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

// A medal's time that the description gives as a number means an estimate for an H100, the default
// GPU.
bool is_for_a_medal(const Exercise& exercise, const Request& request) {
  return request.size.empty() &&
         (!exercise.has_medal_times() || &sim::gpu_named(request.gpu) == &sim::gpu_named());
}

std::string Ladder::medal(const Exercise& exercise) const {
  std::string earned;
  for (const Rung& threshold : medal_thresholds(*this, exercise)) {
    if (std::ranges::count(missed_budgets, threshold.name, &MissedBudget::medal) > 0) break;
    if (rounded(*this, ms) <= threshold.ms) earned = threshold.name;
  }
  return earned;
}

std::string Ladder::to_text(const Exercise& exercise,
                            const std::vector<Rung>& earlier_tries) const {
  const std::vector<Rung> thresholds = medal_thresholds(*this, exercise);
  struct Row : Rung {
    bool has_bar;
  };
  std::vector<Row> rows;
  rows.reserve(thresholds.size());
  for (const Rung& threshold : thresholds)
    rows.push_back({{"--- " + threshold.name + " ---", threshold.ms}, false});
  for (const std::vector<Rung>& group : {rungs, earlier_tries, {{"THIS TRY", ms}}}) {
    for (const Rung& rung : group)
      rows.push_back({{rung.name, rounded(*this, rung.ms), rung.note}, true});
  }
  std::ranges::stable_sort(rows, std::greater{}, &Row::ms);

  // The bar of the fastest row has this many characters.
  constexpr double kLongestBar = 24;
  Table table{{"", is_measured ? "measured ms" : "estimated ms", "speed", ""}};
  for (const Row& row : rows) {
    const auto bar = static_cast<std::size_t>(std::ceil(kLongestBar * rows.back().ms / row.ms));
    table.rows.push_back(
        {row.name, exact_digits(*this, row.ms), std::string(row.has_bar ? bar : 0, '#'), row.note});
  }
  return table.to_text() + way_to_next_medal(*this, thresholds);
}

}  // namespace course
