// This file prints the short table of --brief, with a bar for each step's speed.

#include "common/report/brief.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/simulator/simulator.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {

static std::optional<double> milliseconds_of(const Record& record) {
  return record.estimated_ms.empty() ? record.ms : std::stod(record.estimated_ms);
}

Table brief_table(const Records& records, std::size_t columns) {
  // The fastest step's bar has this many characters.
  constexpr double kLongestBar = 16;
  const Record& first = records.front();
  const bool is_estimate = !first.estimated_ms.empty();
  double least = INFINITY;
  for (const Record& record : records)
    least = std::min(least, milliseconds_of(record).value_or(least));

  Table table{{"step", "correct", is_estimate ? "estimate" : "time", "speed", "held back by",
               "workspace", ""}};
  for (const Record& record : records) {
    Table::Row& row = table.rows.emplace_back(table.header.size());
    row[0] = record.step;
    row[1] = describe_correctness(record);
    const std::optional<double> ms = milliseconds_of(record);
    if (!ms) continue;
    row[2] = (is_estimate ? record.estimated_ms : three_digits(*ms)) + " ms";
    row[3] = sim::two_digits(milliseconds_of(first).value_or(*ms) / *ms) + "×";
    row[4] = record.limiter;
    if (!is_estimate && first.workspace) row[5] = describe_workspace(record);
    for (int i = 0; i < std::ceil(kLongestBar * least / *ms); ++i) row[6] += "█";
  }
  while (table.header.size() > 2 && table.width() > columns) table.header.pop_back();
  return table;
}

void print_brief(const Records& records) {
  const Record& first = records.front();
  fmt::print("{}", brief_table(records, terminal_columns()).to_text());
  const std::string size = split(first.problem, ' ').back();
  const bool extrapolated = first.status == Status::kExtrapolated;
  print_wrapped(first.estimated_for.empty()
                    ? fmt::format("  Measured at {} on {}{}.", size, first.device,
                                  extrapolated ? "; " + first.step + " from its first rows" : "")
                    : fmt::format("  Checked at {} on the simulator. Estimated for {}.", size,
                                  first.estimated_for),
                Colour::kFaint);
}

}  // namespace course
