// This file prints each step's estimated time beside its published time.

#include "common/report/estimates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "common/simulator/simulator.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {

void print_estimates(const std::string& title, const Problem& problem, const Shape& size,
                     const sim::Gpu& gpu, const std::vector<Estimated>& steps,
                     const Records& published) {
  Table table{{"step", "estimate", "rate", "held back by", "occupancy", "published", "rate"}};
  // This maps each warning about an estimate to the steps that it concerns.
  std::map<std::string, std::vector<std::string>> doubts;
  for (const auto& [step, report] : steps) {
    Table::Row row(table.header.size());
    if (const sim::LaunchCounters* launch = slowest(report)) {
      const double ms = whole_ms(report),
                   rate = std::stod(sim::two_digits(problem.work(size) / ms / 1e6));
      row[1] =
          fmt::format("{}{} ms", launch->estimate->is_lower_bound ? ">" : "", sim::two_digits(ms));
      row[2] =
          fmt::format("{} {}", rate < 100 ? sim::two_digits(rate) : with_commas(std::llround(rate)),
                      problem.rate_unit());
      row[3] = limiter_of(report);
      row[4] = occupancy_cell(*launch);
      for (const std::string& doubt : launch->estimate->doubts) doubts[doubt].push_back(step->name);
    }
    const auto figure = std::ranges::find(published, step->name, &Record::step);
    if (figure != published.end() && figure->ms) {
      row[5] = three_digits(*figure->ms) + " ms";
      row[6] = describe_rate(*figure);
    }
    if (row[1].empty() && row[5].empty()) continue;
    row[0] = step->name;
    table.rows.push_back(row);
  }
  if (table.rows.empty()) return;

  const auto remark = [](const std::string& text) {
    fmt::print("{}\n", paint(wrap("  " + text, "    "), Colour::kFaint));
  };
  const auto has_column = [&](int column) {
    return std::ranges::any_of(table.rows,
                               [&](const Table::Row& row) { return !row[column].empty(); });
  };
  print_heading(title, problem.name_of(size) + (has_column(1) ? ", estimated " + on_gpu(gpu) : ""));
  fmt::print("{}", table.to_text());
  for (const auto& [doubt, names] : doubts)
    remark(fmt::format("unsure of {}: {}", join(names, ", "), doubt));
  if (has_column(5))
    remark("published: not from this run, but this code at this size on " + devices_of(published));
}

}  // namespace course
