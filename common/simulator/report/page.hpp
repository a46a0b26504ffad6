#pragma once

#include <string>

#include "common/simulator/report/report.hpp"

namespace course::sim {

// All that a run has shown, as one web page that needs no other file and runs no script.
std::string to_page(std::string_view title, const Report& report);

// The same page, with this text below its title.
std::string with_preface(std::string page, std::string_view text);

}  // namespace course::sim
