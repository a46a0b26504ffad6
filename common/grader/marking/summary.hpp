#pragma once

// This file summarises the mark book, with the instructor's edits, as tables and totals. A ? stands
// for an answer that could not be marked.

#include "common/grader/marking/mark_book.hpp"
#include "common/grader/marking/submissions.hpp"

namespace course {

// passed_in() returns the cell `passed`: "yes", "no", or an empty string for a ?.
std::string passed_in(const MarkBook& book, const Submission& submission);

// print_tables() prints a table of students by exercises for each chapter, and returns the
// command's exit status.
ExitStatus print_tables(const std::vector<Submission>& submissions, const MarkBook& book);

// totals_of() returns a row for each student, with `student`, `points`, `out_of` and `not_marked`.
// The last column counts the exercises that have no points yet.
Table totals_of(const std::vector<Submission>& submissions, const MarkBook& book);

}  // namespace course
