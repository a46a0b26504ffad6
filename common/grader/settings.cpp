// The usual parsers would misread these files: a hint is a long sentence that may hold code, with
// its quotes, brackets, # and ;, and it goes on in indented lines.

#include "common/grader/settings.hpp"

#include <fmt/format.h>

#include <regex>

#include "common/support/error.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace course {

// The freer a key's text is, the more space sets a comment apart from it.
static std::string without_comment(const std::string& key, const std::string& text) {
  static const std::regex in_prose(R"((^|\s\s|\t)[#;](\s|$))"), in_name(R"((^|\s)[#;](\s|$))"),
      in_word("[#;]");
  const std::regex& start = key == "hint" || key == "budget"                         ? in_prose
                            : contains({"title", "lesson", "solution", "step"}, key) ? in_name
                                                                                     : in_word;
  std::smatch comment;
  return trim(std::regex_search(text, comment, start) ? comment.prefix() : text);
}

std::vector<Setting> read_settings(const std::filesystem::path& path) {
  std::vector<Setting> settings;
  std::size_t indent_of_key = std::string::npos;
  int number = 0;
  for (const std::string& line : split(read_text(path), '\n')) {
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
      const std::string key = trim(content.substr(0, equals));
      settings.push_back({number, key, without_comment(key, trim(content.substr(equals + 1)))});
      indent_of_key = indent;
    }
  }
  return settings;
}

}  // namespace course
