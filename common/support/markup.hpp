#pragma once

// escape_markup() makes any text safe to put into an SVG or HTML file.

#include <string>
#include <string_view>

namespace course {

// The result can stand between two tags. A byte that is not valid there becomes a question mark.
std::string escape_markup(std::string_view text);

}  // namespace course
