// This file escapes text for SVG and HTML, and replaces the bytes that XML forbids.

#include "common/support/markup.hpp"

#include <fmt/format.h>

#include <bit>

namespace course {
namespace {

// This function returns the length in bytes of the first character of `text`. It returns 0 if that
// character is not valid UTF-8, or if XML forbids it.
std::size_t character_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const std::size_t length = std::countl_one(first);
  if (length == 0) return first >= ' ' || first == '\n' || first == '\t' ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = first & 0x7F >> length;
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  // UTF-8 forbids a longer encoding than a character needs, and the surrogates from 0xD800 to
  // 0xDFFF. XML also forbids 0xFFFE and 0xFFFF.
  const bool allowed = length == 2 ? code >= 0x80
                       : length == 3
                           ? (code >= 0x800 && code < 0xD800) || (code >= 0xE000 && code < 0xFFFE)
                           : code >= 0x10000 && code < 0x110000;
  return allowed ? length : 0;
}

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (text[0] == '&' || text[0] == '<' || text[0] == '>') {
      escaped += fmt::format("&#{};", static_cast<int>(text[0]));
    } else {
      escaped += length > 0 ? text.substr(0, length) : "?";
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return escaped;
}

}  // namespace course
