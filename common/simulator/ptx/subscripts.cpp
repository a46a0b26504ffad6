#include "common/simulator/ptx/subscripts.hpp"

#include <cctype>
#include <string>
#include <vector>

namespace course::sim::ptx {
namespace {

// Only a space between two words means anything.
std::string without_spaces(std::string_view line) {
  std::string kept;
  bool follows_space = false;
  for (const char c : line) {
    const bool is_space = std::isspace(static_cast<unsigned char>(c));
    if (follows_space && is_part_of_name(c) && !kept.empty() && is_part_of_name(kept.back()))
      kept += ' ';
    if (!is_space) kept += c;
    follows_space = is_space;
  }
  return kept;
}

// Of "[y][at[x]] = 0", the result is "y" and "at[x]".
std::vector<std::string_view> leading_subscripts(std::string_view text) {
  std::vector<std::string_view> subscripts;
  while (text.starts_with('[')) {
    std::size_t end = 1;
    for (int depth = 1; depth > 0 && end < text.size(); ++end)
      depth += (text[end] == '[') - (text[end] == ']');
    subscripts.push_back(text.substr(1, end - 2));
    text.remove_prefix(end);
  }
  return subscripts;
}

}  // namespace

bool is_part_of_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

AxisUses uses_of_axis(std::string_view line, std::string_view array, std::size_t axis) {
  const std::string padded = ';' + without_spaces(line) + ';';
  const std::string_view text = padded;
  AxisUses uses;
  for (std::size_t at = text.find(array, 1); at < text.size() - 1; at = text.find(array, at + 1)) {
    const std::string_view rest = text.substr(at + array.size());
    if (is_part_of_name(text[at - 1]) || is_part_of_name(rest.front())) continue;
    const std::vector<std::string_view> subscripts = leading_subscripts(rest);
    const bool is_flattened =
        axis >= subscripts.size() || (text[at - 1] == '&' && subscripts[axis] == "0");
    ++(is_flattened ? uses.flattened : uses.subscripted);
  }
  return uses;
}

// A subscript of 0 only reads through a cast, as in ((float4*)&rows[y][x])[0].
bool indexes_an_expression(std::string_view line) {
  const std::string text = without_spaces(line);
  for (std::size_t at = text.find(")["); at != std::string::npos; at = text.find(")[", at + 1)) {
    if (text.compare(at, 4, ")[0]") != 0) return true;
  }
  return false;
}

}  // namespace course::sim::ptx
