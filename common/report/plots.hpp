#pragma once

#include "common/report/records.hpp"

namespace course {

// For a phone, a step's name and rate stand above its bar, and not beside it.
enum class PlotLayout { kPage, kPhone };

// An SVG with a bar for each timed step, and a panel for each problem.
std::string plot(const Records& records, PlotLayout layout = PlotLayout::kPage);

}  // namespace course
