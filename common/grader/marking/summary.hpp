#pragma once

// What the mark book says of a class, with the instructor's edits: its tables, and its totals.

#include "common/grader/marking/mark_book.hpp"
#include "common/grader/marking/papers.hpp"

namespace course {

std::string passed_in(const MarkBook& book, const Paper& paper);  // "yes", "no", or "" for a ?.

// Prints a table of students by exercises for each chapter, and returns the command's exit status.
ExitStatus print_tables(const std::vector<Paper>& papers, const MarkBook& book);

// A row for each student: `student`, `points`, `out_of` and `not_marked`, which counts their ?s.
Table totals_of(const std::vector<Paper>& papers, const MarkBook& book);

}  // namespace course
