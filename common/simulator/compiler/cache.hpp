#pragma once

// What takes seconds to make is kept in the build's folder.

#include <functional>
#include <string>
#include <string_view>

namespace course::sim {

// Returns what `make` gave for this subject, unless the inputs have changed since then. The cache
// has one file for each subject, so it does not grow as the inputs are edited.
std::string cached(const std::string& subject, std::string_view inputs,
                   const std::function<std::string()>& make);

}  // namespace course::sim
