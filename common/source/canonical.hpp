#pragma once

// Two ways of writing code so that what does not matter drops out. Both leave out #include lines.

#include <string>
#include <string_view>

namespace course {

// The same for two texts that differ only in comments and spacing.
std::string without_layout(std::string_view source);

// The same for two texts that also differ in what they call their variables, functions and types.
std::string without_names(std::string_view source);

}  // namespace course
