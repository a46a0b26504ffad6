#pragma once

// This file makes the part of the page that plays the report's blocks back.

#include <string>

#include "common/simulator/report/report.hpp"

namespace course::sim {

// The HTML holds the playbacks' data, and the style and the scripts from the folder playback/. It
// is empty if no playback was asked for.
std::string playback_view(const Report& report);

bool has_playback_of_finding(const Report& report);

}  // namespace course::sim
