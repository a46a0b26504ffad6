#pragma once

// A chapter's result in a few lines, for the tour.

#include "common/report/records.hpp"

namespace course {

// Each step's time, measured or estimated, and its speed against the first step's. It has as many
// columns as fit.
Table brief_table(const Records& records, std::size_t columns);

void print_brief(const Records& records);

}  // namespace course
