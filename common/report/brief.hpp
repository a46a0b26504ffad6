#pragma once

// These functions show a chapter's result in a few lines. The tour, which `./course` gives without
// arguments, uses them.

#include "common/report/records.hpp"

namespace course {

// The table has each step's measured or estimated time, and its speed relative to the first step.
// Columns are dropped from the right until the table fits into `columns` characters.
Table brief_table(const Records& records, std::size_t columns);

void print_brief(const Records& records);

}  // namespace course
