#pragma once

#include <string>

#include "common/simulator/report/report.hpp"

namespace course::sim {

// The part of the page that plays the report's blocks back: their data, and the style and the
// scripts of the folder playback/. It is empty if no playback was asked for.
std::string playback_view(const Report& report);

bool has_playback_of_finding(const Report& report);

}  // namespace course::sim
