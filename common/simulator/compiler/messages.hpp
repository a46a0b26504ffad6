#pragma once

// What nvcc prints, sorted and tidied for a learner.

#include <string>
#include <string_view>

namespace course::sim {

// Its errors and warnings, each once, in the form that editors follow: "path:line: error: text".
std::string tidy_messages(const std::string& output);

std::string ptxas_figures(const std::string& output);  // What `ptxas -v` adds.

// A line for each error whose cure nvcc does not make plain.
std::string hints_for(const std::string& messages);

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace course::sim
