#pragma once

#include <string>
#include <string_view>

namespace course {

// Any bytes, as text between the tags of SVG or HTML.
std::string escape_markup(std::string_view text);

}  // namespace course
