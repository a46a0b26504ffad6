// This file builds the tables that `./course mark` prints at its end, from the cells of the mark
// book.

#include "common/grader/marking/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/grader/marking/spreadsheet.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course {

std::string passed_in(const MarkBook& book, const Submission& submission) {
  return lower_case(trim(book.cell(submission.key(), "passed")));
}

ExitStatus print_tables(const std::vector<Submission>& submissions, const MarkBook& book) {
  std::map<std::string, Table> tables;
  ExitStatus status = kSuccess;
  for (const Submission& submission : submissions) {
    Table& table = tables.try_emplace(submission.chapter->name, Table{{"student"}}).first->second;
    if (table.rows.empty() || table.rows.back().front() != submission.student)
      table.rows.push_back({submission.student});
    if (table.rows.size() == 1) table.header.push_back(submission.exercise->name);
    const std::string passed = passed_in(book, submission),
                      &medal = book.cell(submission.key(), "medal");
    table.rows.back().push_back(passed.empty()                              ? "?"
                                : passed == "yes" && !medal.empty()         ? medal
                                : passed == "no" && submission.is_missing() ? "-"
                                                                            : passed);
    status = std::max(status, passed.empty()   ? kBadInput
                              : passed == "no" ? kWrongResult
                                               : kSuccess);
  }
  for (const auto& [chapter, table] : tables)
    fmt::print("\n{}\n{}", paint(chapter, Colour::kBold), table.to_text());
  return status;
}

Table totals_of(const std::vector<Submission>& submissions, const MarkBook& book) {
  struct Total {
    double points = 0, out_of = 0;
    int not_marked = 0;
  };
  std::map<std::string, Total> totals;
  for (const Submission& submission : submissions) {
    Total& total = totals[submission.student];
    const std::string& cell = book.cell(submission.key(), "points");
    const std::optional<double> points = number_in(cell);
    if (!points && !trim(cell).empty()) {
      print_warning(fmt::format(
          "{}'s points for {} are '{}', which is no number, so the total leaves them out",
          submission.student, submission.exercise->name, cell));
    }
    total.points += points.value_or(0);
    total.out_of += submission.exercise->points;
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
