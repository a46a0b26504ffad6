// This file parses an exercise's .ini file. The usual libraries would misread such a file, because
// a hint is a long text that continues on indented lines. A hint may also hold code, with quotes,
// brackets, # and ;.

#include "common/grader/settings.hpp"

#include <fmt/format.h>

#include <cctype>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {

// without_comment() removes a comment, which starts with # or ;, from a value. In a hint or a
// budget, the sign needs two spaces or a tab before it, and a space after it. In a title, a heading
// or a path, the sign needs a space on each side. In any other value, the sign always starts a
// comment.
static std::string without_comment(const std::string& key, const std::string& text) {
  const bool is_prose = key == "hint" || key == "budget";
  const bool is_name = contains({"title", "lesson", "solution", "step"}, key);
  const auto is_blank = [&](std::size_t at) {  // A position outside the text counts as blank.
    return at >= text.size() || std::isspace(static_cast<unsigned char>(text[at]));
  };
  for (std::size_t at = 0; (at = text.find_first_of("#;", at)) != std::string::npos; ++at) {
    const bool stands_alone = is_blank(at - 1) && is_blank(at + 1);
    const bool stands_far = stands_alone && (is_blank(at - 2) || text[at - 1] == '\t');
    if (is_prose ? stands_far : !is_name || stands_alone) return trim(text.substr(0, at));
  }
  return trim(text);
}

std::vector<Setting> read_settings(const std::filesystem::path& path) {
  std::vector<Setting> settings;
  std::size_t indent_of_key = std::string::npos;
  int number = 0;
  // Text that was copied from a web page has no-break spaces.
  const std::string text = replace_all(with_unix_newlines(read_text(path)), "\u00A0", " ");
  for (const std::string& line : split(text, '\n')) {
    ++number;
    const std::string content = trim(line);
    if (content.empty()) continue;
    const std::size_t indent = line.find(content[0]), equals = content.find('=');
    if (indent > indent_of_key) {
      Setting& last = settings.back();
      last.value = trim(last.value + " " + without_comment(last.key, content));
    } else if (content[0] == '[') {  // A section means nothing here.
      indent_of_key = std::string::npos;
    } else if (content[0] != '#' && content[0] != ';') {
      if (equals == std::string::npos) {
        throw InputError(
            fmt::format("{}:{}: the line has no '='; write KEY = VALUE", path.string(), number));
      }
      const std::string key = lower_case(trim(content.substr(0, equals)));
      settings.push_back({number, key, without_comment(key, trim(content.substr(equals + 1)))});
      indent_of_key = indent;
    }
  }
  return settings;
}

}  // namespace course
