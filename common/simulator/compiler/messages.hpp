#pragma once

// This file sorts and tidies nvcc's messages for a learner.

#include <string>
#include <string_view>

namespace course::sim {

// The result has each error and warning once, as "path:line: error: text". Editors can follow that
// form.
std::string tidy_messages(const std::string& output);

std::string ptxas_figures(const std::string& output);  // This keeps only what `ptxas -v` adds.

// The result has a hint for each known error whose cure nvcc does not make clear.
std::string hints_for(const std::string& messages);

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace course::sim
