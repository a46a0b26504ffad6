#include "common/simulator/ptx/scanner.hpp"

#include <algorithm>

#include "common/simulator/ptx/syntax.hpp"
#include "common/support/text.hpp"

namespace course::sim::ptx {
namespace {

bool is_digit(char c) { return '0' <= c && c <= '9'; }

bool is_in_word(char c) {
  return is_digit(c) || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || c == '_' || c == '.' ||
         c == '$' || c == '%';
}

// This gives the length of the word at the start of the text. It may hold "::", and the sign of an
// exponent.
std::size_t word_length(std::string_view text) {
  const bool is_decimal = is_digit(text[0]) && text.substr(0, 2).find_first_of("xXfFdD") != 1;
  std::size_t length = 0;
  while (length < text.size()) {
    const char c = text[length];
    if (is_in_word(c) || (is_decimal && (c == '-' || c == '+') && (text[length - 1] | 32) == 'e')) {
      ++length;
    } else if (text.substr(length, 2) == "::") {
      length += 2;
    } else {
      break;
    }
  }
  return length;
}

}  // namespace

void Scanner::skip_spaces_and_comments() {
  const auto skip_past = [&](std::string_view mark) {
    end_ = std::min(text_.find(mark, end_ + 2), text_.size() - mark.size()) + mark.size();
  };
  while (end_ < text_.size()) {
    if (static_cast<unsigned char>(text_[end_]) <= ' ') {
      ++end_;
    } else if (text_.substr(end_, 2) == "//") {
      skip_past("\n");
    } else if (text_.substr(end_, 2) == "/*") {
      skip_past("*/");
    } else {
      return;
    }
  }
}

void Scanner::advance() {
  skip_spaces_and_comments();
  const std::string_view rest = text_.substr(end_);
  std::size_t length = 1;
  if (rest.empty()) {
    length = 0;
  } else if (is_in_word(rest[0])) {
    length = word_length(rest);
  } else if (rest[0] == '"') {
    length = std::min(rest.find('"', 1), rest.size() - 1) + 1;
  } else if (rest.starts_with("<<") || rest.starts_with(">>")) {
    length = 2;
  }
  token_ = rest.substr(0, length);
  end_ += length;
}

std::string_view Scanner::next() {
  if (at_end()) refuse();
  const std::string_view token = token_;
  advance();
  return token;
}

bool Scanner::take(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!take(token)) refuse();
}

std::string_view Scanner::rest_of_line() {
  const std::size_t start = end_;
  end_ = std::min(text_.find('\n', start), text_.size());
  const std::string_view rest = text_.substr(start, end_ - start);
  advance();
  return rest;
}

std::string_view Scanner::braced_text() {
  if (token_ != "{") refuse();
  const std::size_t start = end_;
  for (int depth = 1; depth > 0; ++end_) {
    skip_spaces_and_comments();
    if (end_ == text_.size()) refuse();
    depth += (text_[end_] == '{') - (text_[end_] == '}');
  }
  const std::string_view inside = text_.substr(start, end_ - 1 - start);
  advance();
  return inside;
}

void Scanner::skip_past(std::string_view token) {
  while (next() != token) {
  }
}

void Scanner::refuse() const {
  const std::size_t start = text_.substr(0, end_).rfind('\n') + 1;
  throw Unsupported("the PTX `" + trim(text_.substr(start, text_.find('\n', end_) - start)) + "`");
}

}  // namespace course::sim::ptx
