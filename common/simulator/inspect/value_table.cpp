// This file folds threads whose values go in even steps into one row, and leaves out rows if the
// table is still too long.

#include "common/simulator/inspect/value_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <span>

namespace course::sim::inspect {
namespace {

// A NumberInText splits a value's text around its last number, as in "out + ", "12" and "".
struct NumberInText {
  std::string before, digits, after;
  long double number = 0;  // A long double holds every integer of 64 bits exactly.
};

NumberInText find_last_number(const std::string& text) {
  const std::size_t last = text.find_last_of("0123456789");
  if (last == std::string::npos) return {text, "", ""};
  std::size_t first = text.find_last_not_of("0123456789.", last) + 1;
  if (first > 0 && text[first - 1] == '-') --first;
  const bool is_exponent = text.find("e+") < first || text.find("e-") < first;
  if (is_exponent) return {text, "", ""};
  const std::string digits = text.substr(first, last + 1 - first);
  return {text.substr(0, first), digits, text.substr(last + 1),
          std::strtold(digits.c_str(), nullptr)};
}

struct ThreadRow {
  unsigned thread;
  Table::Row values;
  std::vector<NumberInText> numbers = {};
};

// Neighbours in one row of the block form a run if each of their values changes in even steps.
std::size_t length_of_run(std::span<const ThreadRow> rows, unsigned row_length) {
  const auto goes_on = [&](std::size_t i) {
    if (rows[i].thread != rows[0].thread + i || rows[i].thread % row_length == 0) return false;
    for (std::size_t column = 0; column < rows[0].numbers.size(); ++column) {
      const NumberInText &first = rows[0].numbers[column], &now = rows[i].numbers[column];
      const long double step = rows[1].numbers[column].number - first.number;
      if (now.before != first.before || now.after != first.after ||
          now.number != first.number + step * i)
        return false;
    }
    return true;
  };
  constexpr std::size_t kShortestRun = 4;  // Fewer threads are not folded.
  std::size_t length = 1;
  while (length < rows.size() && goes_on(length)) ++length;
  return length < kShortestRun ? 1 : length;
}

// The result is a text such as "7", "0..31" or "0, 4..124".
std::string describe_run(std::span<const ThreadRow> run, std::size_t column) {
  const NumberInText &first = run.front().numbers[column], &last = run.back().numbers[column];
  if (first.number == last.number) return run.front().values[column];
  const NumberInText& second = run[1].numbers[column];
  const bool counts_by_one = std::abs(second.number - first.number) == 1;
  return fmt::format("{}{}{}..{}{}", first.before, first.digits,
                     counts_by_one ? "" : ", " + second.digits, last.digits, first.after);
}

std::string name_threads(std::span<const ThreadRow> run, const Phrases& say) {
  std::string name = say.thread_name(run.front().thread);
  if (run.size() == 1) return name;
  return name.insert(std::min(name.find(','), name.size()),
                     fmt::format("..{}", run.back().thread % say.shape.block.x));
}

std::vector<Table::Row> rows_of_visit(const ThreadValues& threads, const Phrases& say, bool folds) {
  std::vector<ThreadRow> all;
  for (const auto& [thread, values] : threads) {
    ThreadRow& row = all.emplace_back(ThreadRow{thread, values});
    for (const std::string& value : values) row.numbers.push_back(find_last_number(value));
  }
  std::vector<Table::Row> rows;
  for (std::span<const ThreadRow> left = all; !left.empty();) {
    const auto run = left.first(folds ? length_of_run(left, say.shape.block.x) : 1);
    Table::Row& row = rows.emplace_back(Table::Row{name_threads(run, say)});
    for (std::size_t column = 0; column < run.front().values.size(); ++column)
      row.push_back(describe_run(run, column));
    left = left.subspan(run.size());
  }
  return rows;
}

// A Table aligns a column to the right only if all its cells start with a digit.
void align_numbers(Table& table, std::size_t column) {
  std::size_t width = table.header[column].size();
  for (const Table::Row& row : table.rows) {
    if (!row[column].empty() && row[column].find_first_of("0123456789-?") != 0) return;
    width = std::max(width, row[column].size());
  }
  const auto pad = [&](std::string& cell) {
    cell.insert(0, cell.empty() ? 0 : width - cell.size(), ' ');
  };
  pad(table.header[column]);
  for (Table::Row& row : table.rows) pad(row[column]);
}

}  // namespace

ValueTable tabulate(const std::vector<std::string>& expressions,
                    const std::map<std::uint64_t, ThreadValues>& visits, const Phrases& say,
                    bool has_visit_column, bool may_shorten) {
  // A table with more rows than the first number is shortened. Each visit still keeps the second
  // number of rows.
  constexpr std::size_t kRowsOfWholeTable = 64, kFewestRowsOfVisit = 6;
  std::size_t threads = 0;
  for (const auto& [visit, values] : visits) threads += values.size();
  const bool shortens = may_shorten && threads > kRowsOfWholeTable;
  const std::size_t most_rows = std::clamp<std::size_t>(
      kRowsOfWholeTable / std::max<std::size_t>(visits.size(), 1), kFewestRowsOfVisit, kLanes);

  ValueTable result{Table{{"visit", "thread"}}};
  result.table.header.insert(result.table.header.end(), expressions.begin(), expressions.end());
  for (const auto& [visit, values] : visits) {
    std::vector<Table::Row> rows = rows_of_visit(values, say, shortens);
    if (shortens && rows.size() > most_rows + 2) {
      rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(most_rows) + 1, rows.end() - 1);
      rows[most_rows].assign(rows[most_rows].size(), "");  // An empty row marks the gap.
      result.is_cut = true;
    }
    for (Table::Row& row : rows) {
      result.is_folded = result.is_folded || row[0].find("..") != std::string::npos;
      const bool starts_visit = has_visit_column && &row == &rows.front();
      row.insert(row.begin(), starts_visit ? std::to_string(visit) : "");
      result.table.rows.push_back(std::move(row));
    }
  }
  for (std::size_t column = 0; column < result.table.header.size(); ++column)
    align_numbers(result.table, column);
  return result;
}

}  // namespace course::sim::inspect
