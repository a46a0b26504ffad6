#pragma once

// A report in words and tables.

#include <string>
#include <string_view>
#include <vector>

#include "common/simulator/report/report.hpp"
#include "common/support/table.hpp"

namespace course::sim {

std::string_view to_string(Operation operation);


std::string describe_no_findings(const Report& report);  // It says if not every block was traced.

// "12.5%" and "32-way" or "none", and nothing where there was no request.
std::string describe_efficiency(const Cost& cost);
std::string describe_conflicts(const Cost& cost);

// The line at which most lanes stand idle. Null if hardly any do.
const LineSteps* most_divergent(const LaunchCounters& launch);
std::string describe_lanes(const LineSteps& line);  // "4 of 32 lanes are active"

// The counters of one launch, line by line.
std::string profile(const LaunchCounters& launch);
Table access_table(const std::vector<LineCounters>& lines);

// A row for each launch, for programs to read.
Table counter_table(const std::vector<LaunchCounters>& launches);

}  // namespace course::sim
