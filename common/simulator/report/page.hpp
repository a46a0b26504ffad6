#pragma once

#include <string>

#include "common/simulator/report/report.hpp"

namespace course::sim {

// All that a run has shown, as one web page that needs no other file. Its only script is that of
// the playback, if the report has one.
std::string to_page(std::string_view title, const Report& report);

// The same page, with this text below its title.
std::string with_preface(std::string page, std::string_view text);

}  // namespace course::sim
