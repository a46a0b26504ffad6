#pragma once

// Just enough of C++'s lexical rules to tell code from comments and literals.

#include <string_view>
#include <vector>

namespace course {

// A word, a number, a whole literal, or one character of punctuation. It points into the source.
using Token = std::string_view;
using Tokens = std::vector<Token>;

struct Lexed {
  Tokens code;                     // Everything outside the preprocessor's directives.
  std::vector<Tokens> directives;  // Each one, from its `#` on.
};

Lexed lex(std::string_view source);

bool is_identifier(Token token);

}  // namespace course
