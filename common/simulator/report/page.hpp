#pragma once

// This file turns a report into one web page, for --report. The page needs no other file.

#include <string>

#include "common/simulator/report/report.hpp"

namespace course::sim {

// The page has a script only if the report has a playback.
std::string to_page(std::string_view title, const Report& report);

// The result is the same page, with this text below its title.
std::string with_preface(std::string page, std::string_view text);

// The result is the line that tells the user where the page is.
std::string describe_written_page(std::string_view path);

}  // namespace course::sim
