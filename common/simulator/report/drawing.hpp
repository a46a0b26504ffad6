#pragma once

// This file draws the sectors or banks that one warp's request touches, for --draw and for the
// page.

#include <string>
#include <vector>

#include "common/simulator/report/report.hpp"

namespace course::sim {

// The SVG picture has each line that uses memory, or only `only_line` if that is not 0. If there is
// nothing to draw, the function throws InputError.
std::string draw(const std::vector<LaunchCounters>& launches, int only_line = 0);

}  // namespace course::sim
