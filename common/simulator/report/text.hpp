#pragma once

// A report in words and tables.

#include <string>
#include <string_view>
#include <vector>

#include "common/simulator/estimate/counter_text.hpp"
#include "common/simulator/report/report.hpp"
#include "common/support/table.hpp"

namespace course::sim {

std::string describe_no_findings(const Report& report);  // It says if not every block was traced.

// The counters of one launch, line by line.
std::string profile(const LaunchCounters& launch);
Table access_table(const std::vector<LineCounters>& lines);

// A row for each launch, for programs to read.
Table counter_table(const std::vector<LaunchCounters>& launches);

}  // namespace course::sim
