#pragma once

// This file puts a report's counters into words and tables.

#include <string>
#include <string_view>
#include <vector>

#include "common/simulator/estimate/counter_text.hpp"
#include "common/simulator/report/report.hpp"
#include "common/support/table.hpp"

namespace course::sim {

// If some blocks were not checked, the text says so.
std::string describe_no_findings(const Report& report);

// The text has the counters of one launch, line by line.
std::string profile(const LaunchCounters& launch);
Table access_table(const std::vector<LineCounters>& lines);

// The table has a row for each launch, and is meant for programs to read.
Table counter_table(const std::vector<LaunchCounters>& launches);

}  // namespace course::sim
