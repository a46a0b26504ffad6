#pragma once

// scatter() draws the lessons' plots of what a step's speed costs, in accuracy or in memory.

#include "common/report/records.hpp"

namespace course {

// The result is an SVG with a point for each record. It plots the error against the rate, or the
// workspace against the time.
enum class Cost { kError, kWorkspace };
std::string scatter(const Records& records, Cost cost);

}  // namespace course
