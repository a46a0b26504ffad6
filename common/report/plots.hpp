#pragma once

// plot() draws the bar charts of --plot and of the lessons.

#include "common/report/records.hpp"

namespace course {

// In the layout for a phone, a step's name and rate stand above its bar, and not beside it.
enum class PlotLayout { kPage, kPhone };

// The result is an SVG file, with a panel for each problem and a bar for each timed step.
std::string plot(const Records& records, PlotLayout layout = PlotLayout::kPage);

}  // namespace course
