// This file finds the links in a Markdown page, and checks their targets.

#include "docs/generator/links.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "common/support/files.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::docs {
namespace {

std::vector<std::string> lines_outside_code(const std::string& text) {
  std::vector<std::string> lines;
  bool in_code = false;
  for (const std::string& line : split(text, '\n')) {
    in_code ^= line.starts_with("```");
    if (!in_code) lines.push_back(line);
  }
  return lines;
}

// This function makes a heading's anchor as GitHub does. The heading must be in ASCII.
std::string anchor_of(const std::string& heading) {
  std::string anchor =
      lower_case(trim(heading.substr(std::min(heading.find(' '), heading.size()))));
  std::ranges::replace(anchor, ' ', '-');
  std::erase_if(anchor, [](unsigned char c) { return !std::isalnum(c) && c != '-' && c != '_'; });
  return anchor;
}

bool has_heading(const std::string& text, const std::string& anchor) {
  return std::ranges::any_of(lines_outside_code(text), [&](const std::string& line) {
    return line.starts_with('#') && anchor_of(line) == anchor;
  });
}

}  // namespace

std::string with_links(const std::string& text,
                       const std::function<std::string(const std::string&)>& change) {
  std::vector<std::string> lines = split(text, '\n');
  bool in_code = false;
  for (std::string& line : lines) {
    in_code ^= line.starts_with("```");
    const bool defines = line.starts_with('[') && line.find("]: ") == line.find(']');
    const std::string before = defines ? "]: " : "](";
    for (auto at = line.find(before); at != line.npos && !in_code; at = line.find(before, at)) {
      at += before.size();
      const std::string target = line.substr(at, line.find(')', at) - at);
      if (!target.starts_with("http")) line.replace(at, target.size(), change(target));
    }
  }
  return join(lines, "\n");
}

bool check_links(const std::filesystem::path& page, const std::string& text) {
  bool is_ok = true;
  with_links(text, [&](const std::string& target) {
    const std::vector<std::string> parts = split(target, '#');
    const std::filesystem::path file = "." / page.parent_path() / parts[0];
    if (!std::filesystem::exists(file) ||
        (parts.size() > 1 && !has_heading(parts[0].empty() ? text : read_file(file), parts[1]))) {
      print_error(fmt::format("{} links to {}, which does not exist", page.string(), target));
      is_ok = false;
    }
    return target;
  });
  return is_ok;
}

}  // namespace course::docs
