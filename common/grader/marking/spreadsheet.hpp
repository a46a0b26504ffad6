#pragma once

// This file undoes the changes that a spreadsheet program makes when an instructor opens and saves
// the mark book in it.

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "common/support/table.hpp"

namespace course {

// read_saved_table() reads a CSV file that a spreadsheet may have saved. Semicolons or tabs may
// separate the cells, and empty cells may have been added or dropped. Each row is returned without
// the empty cells at its end. It throws InputError.
Table read_saved_table(const std::filesystem::path& file);

// number_in() returns the number in a cell, which may be written as "2.5" or "2,5". It returns
// nothing if the cell is not a number.
std::optional<double> number_in(const std::string& cell);

// could_become() returns whether a spreadsheet could have turned `written` into `cell`: 00123 into
// 123, 1234567890123 into 1.23457E+12, or true into TRUE.
bool could_become(const std::string& written, const std::string& cell);

// Such a function says whether a student has ever had a row for this row's exercise.
using HadRow = std::function<bool(const std::string& student, const Table::Row& row)>;

// restore_students() puts the student's name back into each row's first cell, where the name can be
// worked out.
void restore_students(Table& marks, const std::set<std::string>& students, const HadRow& had_row);

}  // namespace course
