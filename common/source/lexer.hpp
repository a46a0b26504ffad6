#pragma once

// This small C++ lexer knows just enough to tell code from comments and literals.

#include <string_view>
#include <vector>

namespace course {

// A token is a word, a number, a whole literal, or one character of punctuation. It points into the
// source, so the source must outlive it.
using Token = std::string_view;
using Tokens = std::vector<Token>;

struct Lexed {
  Tokens code;                     // These tokens are outside the preprocessor's directives.
  std::vector<Tokens> directives;  // Each directive starts with its `#`.
};

Lexed lex(std::string_view source);

bool is_identifier(Token token);

}  // namespace course
