#pragma once

// Undoes what a spreadsheet does to a file of marks that is opened and saved in it.

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "common/support/table.hpp"

namespace course {

// Its cells may be separated by semicolons or tabs, and empty ones may have been added or dropped.
// Rows come back without the empty cells at their ends. Throws InputError.
Table read_saved_table(const std::filesystem::path& file);

// "2.5", or "2,5" as much of the world writes it. Nothing if the cell is no number.
std::optional<double> number_in(const std::string& cell);

// Whether a spreadsheet could have turned `written` into `cell`: 00123 into 123, 1234567890123 into
// 1.23457E+12, or true into TRUE.
bool could_become(const std::string& written, const std::string& cell);

// Gives each row's first cell the name of its student again, as far as that can be told. `had_row`
// says whether that student ever had a row for that row's exercise.
using HadRow = std::function<bool(const std::string& student, const Table::Row& row)>;
void restore_students(Table& marks, const std::set<std::string>& students, const HadRow& had_row);

}  // namespace course
