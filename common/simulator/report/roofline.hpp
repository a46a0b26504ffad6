#pragma once

// This file draws a roofline plot. The roof is the highest rate of arithmetic that a GPU allows for
// each ratio of arithmetic to DRAM traffic.

#include "common/simulator/report/report.hpp"

namespace course::sim {

// The SVG picture shows the roof, and the launch as a point below it.
std::string draw_roofline(const Estimate& estimate);

}  // namespace course::sim
