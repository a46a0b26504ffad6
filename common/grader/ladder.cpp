#include "common/grader/ladder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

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

}  // namespace

std::string Ladder::to_csv() const {
  Table table{{condition, fmt::format("{}", ms), ""}};
  for (const Rung& rung : rungs)
    table.rows.push_back({rung.name, fmt::format("{}", rung.ms), rung.note});
  return table.to_csv();
}

std::optional<Ladder> Ladder::in(const Figures& figures) {
  const bool is_measured = figures.contains(kMeasuredLadder);
  if (!is_measured && !figures.contains(kEstimatedLadder)) return std::nullopt;
  const Table table = Table::from_csv(figures.at(is_measured ? kMeasuredLadder : kEstimatedLadder));
  Ladder ladder{table.header.at(0), is_measured, std::stod(table.header.at(1))};
  for (const Table::Row& row : table.rows)
    ladder.rungs.push_back({row.at(0), std::stod(row.at(1)), row.size() > 2 ? row[2] : ""});
  return ladder;
}

std::string Ladder::medal(const Exercise& exercise) const {
  std::string earned;
  for (const Rung& line : medal_lines(*this, exercise)) {
    if (rounded(*this, ms) <= line.ms) earned = line.name;
  }
  return earned;
}

std::string Ladder::to_text(const Exercise& exercise,
                            const std::vector<Rung>& earlier_tries) const {
  const std::vector<Rung> lines = medal_lines(*this, exercise);
  std::vector<Rung> all;
  all.reserve(lines.size());
  for (const Rung& line : lines) all.push_back({"--- " + line.name + " ---", line.ms});
  all.insert(all.end(), rungs.begin(), rungs.end());
  all.insert(all.end(), earlier_tries.begin(), earlier_tries.end());
  all.push_back({"THIS TRY", ms});
  for (Rung& rung : std::span(all).subspan(lines.size())) rung.ms = rounded(*this, rung.ms);
  std::ranges::stable_sort(all, std::greater{}, &Rung::ms);

  constexpr double kLongestBar = 24;
  Table table{{"", is_measured ? "measured ms" : "estimated ms", "speed", ""}};
  for (const Rung& rung : all) {
    const auto bar = static_cast<std::size_t>(std::ceil(kLongestBar * all.back().ms / rung.ms));
    table.rows.push_back({rung.name, exact_digits(*this, rung.ms),
                          std::string(rung.name.starts_with('-') ? 0 : bar, '#'), rung.note});
  }
  const auto next =
      std::ranges::find_if(lines, [&](const Rung& line) { return line.ms < rounded(*this, ms); });
  return table.to_text() + (next == lines.end()
                                ? ""
                                : fmt::format("For {}, bring it down to {} ms.\n", next->name,
                                              exact_digits(*this, next->ms)));
}

}  // namespace course
