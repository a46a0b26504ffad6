#pragma once

// These functions give a canonical form of source code, so that two files can be compared while
// small differences are ignored. The grader uses them to recognise copies. Both leave out #include
// lines.

#include <string>
#include <string_view>

namespace course {

// Two texts give the same result if they differ only in comments and spacing.
std::string without_layout(std::string_view source);

// Two texts give the same result even if they also differ in the names of their variables,
// functions and types.
std::string without_names(std::string_view source);

}  // namespace course
