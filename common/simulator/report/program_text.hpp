#pragma once

// This file shows the estimate of a whole program, in words and as a picture of its timeline.

#include <string>
#include <vector>

#include "common/simulator/report/report.hpp"

namespace course::sim {

// The result is the time of the whole program. If the report lacks that, it is the launches' sum.
double whole_ms(const Report& report);

// The result names what takes most of the time, such as "transfers". If the kernels do, it names
// the highest floor of the slowest kernel. The report must have a launch with an estimate.
std::string limiter_of(const Report& report);

// Both texts are empty if the program is only one launch, which has an estimate of its own.
std::string describe_program(const Report& report);
std::string program_view(const Report& report);  // This gives HTML for the web page.

}  // namespace course::sim
