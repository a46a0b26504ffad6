// This file converts records to and from CSV, and makes tables of them.

#include "common/report/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {

// The CSV spells each Status like this, in the order of the enum. The reason for a skip follows the
// last word.
constexpr std::array<std::string_view, 4> kStatuses = {"ok", "extrapolated", "wrong", "skipped: "};

std::string to_csv(const Records& records) {
  const auto cell = [](std::optional<double> value) {
    return value ? fmt::format("{:.6g}", *value) : "";
  };
  Table table{{"chapter", "step", "problem", "device", "ms", "rate", "unit", "baseline", "ratio",
               "error", "status", "workspace", "code", "spread", "method", "versions",
               "estimated_ms", "estimated_for", "limiter"}};
  for (const Record& r : records) {
    table.rows.push_back(
        {r.chapter, r.step, r.problem, r.device, cell(r.ms), cell(r.rate), r.unit, r.baseline,
         cell(r.ratio), cell(r.error),
         std::string(kStatuses.at(static_cast<std::size_t>(r.status))) + r.why_skipped,
         r.workspace ? std::to_string(*r.workspace) : "", r.code, cell(r.spread), r.method,
         r.versions, r.estimated_ms, r.estimated_for, r.limiter});
  }
  return table.to_csv();
}

// The columns are numbered as in to_csv()'s header. A row may end after the status, which is
// column 10.
Records records_from_csv(std::string_view csv) {
  Records records;
  for (const Table::Row& row : Table::from_csv(csv).rows) {
    const auto number = [&](std::size_t column) {
      return row.at(column).empty() ? std::nullopt : std::optional(std::stod(row[column]));
    };
    const auto status =
        std::ranges::find_if(kStatuses, [&](auto name) { return row.at(10).starts_with(name); }) -
        kStatuses.begin();
    records.push_back({row.at(0), row.at(1), row.at(2), row.at(3), number(4), number(5), row.at(6),
                       row.at(7), number(8), number(9), static_cast<Status>(status)});
    records.back().why_skipped = row[10].substr(kStatuses.at(status).size());
    if (row.size() > 11 && !row[11].empty()) records.back().workspace = std::stoull(row[11]);
    if (row.size() > 12) records.back().code = row[12];
  }
  return records;
}

Records of_problem(const Records& records, std::string_view problem) {
  Records chosen = records;
  std::erase_if(chosen, [&](const Record& record) { return record.problem != problem; });
  return chosen;
}

std::string devices_of(const Records& records) {
  std::vector<std::string> devices;
  for (const Record& record : records) {
    if (record.ms && std::find(devices.begin(), devices.end(), record.device) == devices.end()) {
      devices.push_back(record.device);
    }
  }
  // "X (1 thread)" and "X (8 threads)" read better as "X (1 thread or 8 threads)".
  for (std::size_t i = devices.size(); i-- > 1;) {
    const std::size_t open = devices[i].rfind('(');
    if (open == std::string::npos || !devices[i - 1].starts_with(devices[i].substr(0, open + 1)))
      continue;
    devices[i - 1].pop_back();
    devices[i - 1] += " or " + devices[i].substr(open + 1);
    devices.erase(devices.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return join(devices, " and ");
}

std::string describe_correctness(const Record& record) {
  if (record.status == Status::kSkipped) return paint("skipped", Colour::kFaint);
  return record.status == Status::kWrong ? paint("NO", Colour::kRed) : paint("yes", Colour::kGreen);
}

std::string describe_rate(const Record& record) {
  if (!record.rate) return "";
  const double rate = *record.rate;
  return (rate < 1000 ? three_digits(rate) : with_commas(std::llround(rate))) + " " + record.unit;
}

std::string describe_error(const Record& record) {
  return record.error ? fmt::format("{:.1e}", *record.error) : "";
}

std::string describe_workspace(const Record& record) {
  return record.workspace ? as_bytes(static_cast<double>(*record.workspace)) : "";
}

Table summary_table(const Records& records) {
  Table table{{"size"}};
  std::vector<std::string> problems;
  const auto index_in = [](std::vector<std::string>& names, const std::string& name) {
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    return static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  };
  // This holds the logarithms of each column's ratios, for the geometric mean.
  std::map<std::size_t, std::vector<double>> logs;
  for (const Record& record : records) {
    const std::size_t row = index_in(problems, record.problem),
                      column = index_in(table.header, record.step);
    table.rows.resize(problems.size());
    for (Table::Row& cells : table.rows) cells.resize(table.header.size());
    table.rows[row][0] = join(split(split(record.problem, ' ').back(), 'x'), "×");
    if (!record.ms) continue;
    std::string& cell = table.rows[row][column] = three_digits(*record.ms) + " ms";
    if (record.ratio && record.step != record.baseline) {
      cell += fmt::format(" ({:.2f}×)", *record.ratio);
      logs[column].push_back(std::log(*record.ratio));
    }
    if (record.workspace) cell += ", " + describe_workspace(record);
  }
  Table::Row means(table.header.size());
  means[0] = "geometric mean";
  for (const auto& [column, values] : logs) {
    means[column] =
        fmt::format("{:.2f}×", std::exp(std::accumulate(values.begin(), values.end(), 0.0) /
                                        static_cast<double>(values.size())));
  }
  if (!logs.empty() && problems.size() > 1) table.rows.push_back(means);
  return table;
}

Table timing_table(const Records& records, bool with_error) {
  // A baseline in the first row is a slow one, so the table shows each step's speed-up over it. A
  // later baseline is a fast library, so the table shows each step's share of its speed.
  const std::string& baseline = records.front().baseline;
  const bool speed_up = records.front().step == baseline;
  Table table{{"step", "correct", "time", "spread", "rate", "gain",
               (speed_up ? "over " : "share of ") + baseline, "error", "workspace", "note"}};
  const Record* previous = nullptr;
  bool past_the_steps = false;
  for (const Record& record : records) {
    past_the_steps = past_the_steps || (record.step == baseline && !speed_up);
    Table::Row row = {record.step, describe_correctness(record)};
    row.resize(table.header.size());
    if (record.ms) {
      row[2] = three_digits(*record.ms) + " ms";
      if (record.spread) row[3] = fmt::format("{:.1f}%", 100 * *record.spread);
      row[4] = describe_rate(record);
      if (previous && !past_the_steps) row[5] = three_digits(*previous->ms / *record.ms) + "×";
      previous = &record;
    }
    if (record.ratio) {
      row[6] =
          speed_up ? three_digits(*record.ratio) + "×" : three_digits(100 * *record.ratio) + "%";
    }
    if (with_error) row[7] = describe_error(record);
    row[8] = describe_workspace(record);
    if (record.status == Status::kExtrapolated) row[9] = "extrapolated";
    table.rows.push_back(row);
  }
  return table;
}

}  // namespace course
