// This file reads a mark book that a spreadsheet has saved, and works out whose row is whose. A
// spreadsheet treats a name such as 00123 as a number, and changes it.

#include "common/grader/marking/spreadsheet.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>

#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

namespace fs = std::filesystem;

// normalised() returns a cell in lower case, without outer spaces or a leading apostrophe. The
// grader writes that apostrophe before a name that looks like a formula, and a spreadsheet may
// remove it.
std::string normalised(const std::string& cell) {
  return lower_case(trim(cell.starts_with('\'') ? cell.substr(1) : cell));
}

bool is_in_folder_of(const fs::path& file, const std::string& student) {
  return std::any_of(file.begin(), file.end(), [&](const fs::path& part) {
    return part == student || part == student + ".zip";
  });
}

// possible_owners() returns the students to whom row `index` may belong.
std::vector<std::string> possible_owners(const Table& marks, std::size_t index,
                                         const std::set<std::string>& students,
                                         const HadRow& had_row) {
  const Table::Row& row = marks.rows[index];
  const bool is_as_written = had_row(row[0], row);
  std::vector<std::string> by_name, by_file;
  for (const std::string& student : students) {
    const bool fits = could_become(student, row[0]);
    if (!fits && is_as_written) continue;
    // A new student must not take over the row of a student with a similar name.
    const bool is_possible = student == row[0] || had_row(student, row) ||
                             (!is_as_written && !students.contains(row[0]));
    if (is_possible && fits) by_name.push_back(student);
    // A name that became a date cannot be recovered from the cell, but the path in the column
    // `file` still has it.
    if (is_possible && (fits || had_row(student, row)) &&
        is_in_folder_of(marks.cell(index, "file"), student))
      by_file.push_back(student);
  }
  return by_file.size() == 1 ? by_file : by_name;
}

}  // namespace

Table read_saved_table(const fs::path& file) {
  std::string text = with_unix_newlines(read_text(file));
  // Excel may name the separator in an extra first line.
  if (text.starts_with("sep=")) text.erase(0, text.find('\n'));
  const std::size_t first = text.find_first_of(",;\t");
  Table table = Table::from_csv(text, first == std::string::npos ? ',' : text[first]);
  table.rows.insert(table.rows.begin(), table.header);
  for (Table::Row& row : table.rows) {
    // A student's name may really start or end with a space.
    for (std::size_t i = 1; i < row.size(); ++i) row[i] = trim(row[i]);
    while (!row.empty() && row.back().empty()) row.pop_back();
  }
  std::erase(table.rows, Table::Row{});
  if (table.rows.empty()) return {};
  for (std::string& name : table.rows.front()) name = lower_case(trim(name));
  return {table.rows.front(), {table.rows.begin() + 1, table.rows.end()}};
}

std::optional<double> number_in(const std::string& cell) {
  const std::string text = replace_all(normalised(cell), ",", ".");
  if (text.empty() || text.find_first_not_of("0123456789.e+-") != std::string::npos)
    return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return *end == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool could_become(const std::string& written, const std::string& cell) {
  if (normalised(written) == normalised(cell)) return true;
  const std::optional<double> before = number_in(written), after = number_in(cell);
  if (!before || !after) return false;
  // A spreadsheet keeps 15 digits. With an exponent, it keeps only those that it shows.
  const std::size_t exponent = normalised(cell).find('e');
  const int digits =
      exponent == std::string::npos ? 15 : std::max(1, static_cast<int>(exponent) - 1);
  return std::abs(*before - *after) <= std::abs(*before) * std::pow(10.0, 1 - digits);
}

void restore_students(Table& marks, const std::set<std::string>& students, const HadRow& had_row) {
  std::vector<std::vector<std::string>> owners;
  // This maps a changed name to its student, as learned from the rows with one possible owner. It
  // helps with the rows that name no file.
  std::map<std::string, std::string> became;
  for (std::size_t i = 0; i < marks.rows.size(); ++i) {
    owners.push_back(possible_owners(marks, i, students, had_row));
    if (owners[i].size() == 1) became.emplace(marks.rows[i][0], owners[i].front());
  }
  // The rows with the fewest possible owners choose first, because 00123 and 123 may be two
  // students whose rows now look alike. Among such rows, one that still has a student's name comes
  // first.
  std::vector<std::size_t> order(marks.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::pair(owners[i].size(), !contains(owners[i], marks.rows[i][0]));
  });
  std::set<Table::Row> taken;
  for (const std::size_t i : order) {
    Table::Row& row = marks.rows[i];
    if (owners[i].empty() && became.contains(row[0])) owners[i] = {became[row[0]]};
    const auto free = std::ranges::find_if(owners[i], [&](const std::string& student) {
      return !taken.contains({student, row[1], row[2]});
    });
    if (free != owners[i].end()) row[0] = *free;
    taken.insert({row[0], row[1], row[2]});
  }
}

}  // namespace course
