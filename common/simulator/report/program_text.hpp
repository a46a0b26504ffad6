#pragma once

// The estimate of a whole program, in words and as a picture of its timeline.

#include <string>
#include <vector>

#include "common/simulator/report/report.hpp"

namespace course::sim {

// The time of the whole program, or else of its launches if the report has no more than those.
double whole_ms(const Report& report);

// This is "transfers" or the like; or, if the kernels take most of the time, the highest floor of
// the slowest. The report must have a launch with an estimate.
std::string limiter_of(const Report& report);

// Both are empty if the program is only one launch, since that has an estimate of its own.
std::string describe_program(const Report& report);
std::string program_view(const Report& report);  // This is a part of a web page.

}  // namespace course::sim
