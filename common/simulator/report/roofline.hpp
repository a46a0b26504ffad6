#pragma once

#include "common/simulator/report/report.hpp"

namespace course::sim {

// An SVG picture of the highest rate of arithmetic that a GPU allows for each ratio of arithmetic
// to DRAM's traffic, and of where a launch stands below it.
std::string draw_roofline(const Estimate& estimate);

}  // namespace course::sim
