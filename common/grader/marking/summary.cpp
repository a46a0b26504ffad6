#include "common/grader/marking/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/grader/marking/spreadsheet.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {

std::string passed_in(const MarkBook& book, const Paper& paper) {
  return lower_case(trim(book.cell(paper.key(), "passed")));
}

ExitStatus print_tables(const std::vector<Paper>& papers, const MarkBook& book) {
  std::map<std::string, Table> tables;
  ExitStatus status = kSuccess;
  for (const Paper& paper : papers) {
    Table& table = tables.try_emplace(paper.chapter->name, Table{{"student"}}).first->second;
    if (table.rows.empty() || table.rows.back().front() != paper.student)
      table.rows.push_back({paper.student});
    if (table.rows.size() == 1) table.header.push_back(paper.exercise->name);
    const std::string passed = passed_in(book, paper), &medal = book.cell(paper.key(), "medal");
    table.rows.back().push_back(passed.empty()                         ? "?"
                                : passed == "yes" && !medal.empty()    ? medal
                                : passed == "no" && paper.is_missing() ? "-"
                                                                       : passed);
    status = std::max(status, passed.empty()   ? kBadInput
                              : passed == "no" ? kWrongResult
                                               : kSuccess);
  }
  for (const auto& [chapter, table] : tables)
    fmt::print("\n{}\n{}", paint(chapter, Colour::kBold), table.to_text());
  return status;
}

Table totals_of(const std::vector<Paper>& papers, const MarkBook& book) {
  struct Total {
    double points = 0, out_of = 0;
    int not_marked = 0;
  };
  std::map<std::string, Total> totals;
  for (const Paper& paper : papers) {
    Total& total = totals[paper.student];
    const std::string& cell = book.cell(paper.key(), "points");
    const std::optional<double> points = number_in(cell);
    if (!points && !trim(cell).empty()) {
      print_warning(fmt::format(
          "{}'s points for {} are '{}', which is no number, so the total leaves them out",
          paper.student, paper.exercise->name, cell));
    }
    total.points += points.value_or(0);
    total.out_of += paper.exercise->points;
    total.not_marked += !points;
  }
  Table table{{"student", "points", "out_of", "not_marked"}};
  for (const auto& [student, total] : totals) {
    table.rows.push_back({student, points_to_text(total.points), points_to_text(total.out_of),
                          total.not_marked ? std::to_string(total.not_marked) : ""});
  }
  return table;
}

}  // namespace course
