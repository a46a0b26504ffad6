// This file splits C++ source into tokens.

#include "common/source/lexer.hpp"

#include <algorithm>
#include <cctype>
#include <string>

namespace course {
namespace {

// Each function named ..._length takes the rest of the source. It returns the length of the item at
// the start of that text.

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) || c == '_' || byte >= 0x80;
}

// This function returns the position just after the next `closer`, or the end of the text.
std::size_t length_through(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

// A continuation is a backslash at the end of a line.
std::size_t continuation_length(std::string_view text) {
  return text.starts_with("\\\n") ? 2 : text.starts_with("\\\r\n") ? 3 : 0;
}

// A blank is a space or a comment. A newline is not a blank, because it can end a directive.
std::size_t blank_length(std::string_view text) {
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("//")) {
    std::size_t end = 2;
    while (end < text.size() && text[end] != '\n') {
      end += std::max<std::size_t>(1, continuation_length(text.substr(end)));
    }
    return end;
  }
  if (text[0] != '\n' && std::isspace(static_cast<unsigned char>(text[0]))) return 1;
  return continuation_length(text);
}

// A quote that is never closed, as in `#error don't`, ends with its line.
std::size_t quoted_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '\n') {
    if (text[end] == text[0]) return end + 1;
    end += text[end] == '\\' ? std::max<std::size_t>(2, continuation_length(text.substr(end))) : 1;
  }
  return std::min(end, text.size());
}

// A word is a name, a number such as 1'000, or a whole raw string such as R"(text)".
std::size_t word_length(std::string_view text) {
  const bool number = is_digit(text[0]);
  std::size_t end = 1;
  while (end < text.size() && (is_word_character(text[end]) || (number && text[end] == '\'')))
    ++end;

  const std::string_view prefix = text.substr(0, end);
  const bool raw =
      prefix == "R" || prefix == "LR" || prefix == "uR" || prefix == "UR" || prefix == "u8R";
  if (!raw || !text.substr(end).starts_with('"')) return end;
  const std::size_t open = std::min(text.find('(', end), text.size());
  return length_through(text, ")" + std::string(text.substr(end + 1, open - end - 1)) + '"', open);
}

}  // namespace

bool is_identifier(Token token) {
  return !token.empty() && !is_digit(token[0]) &&
         std::all_of(token.begin(), token.end(), is_word_character);
}

Lexed lex(std::string_view source) {
  Lexed lexed;
  bool line_start = true, in_directive = false;
  while (!source.empty()) {
    std::size_t length = blank_length(source);
    if (source[0] == '\n') {
      line_start = true;
      in_directive = false;
      length = 1;
    } else if (length == 0) {
      const char first = source[0];
      length = first == '"' || first == '\'' ? quoted_length(source)
               : is_word_character(first)    ? word_length(source)
                                             : 1;
      if (line_start && first == '#') {
        in_directive = true;
        lexed.directives.emplace_back();
      }
      line_start = false;
      (in_directive ? lexed.directives.back() : lexed.code).push_back(source.substr(0, length));
    }
    source.remove_prefix(length);
  }
  return lexed;
}

}  // namespace course
