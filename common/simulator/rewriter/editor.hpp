#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "common/source/lexer.hpp"

namespace course::sim {

// Collects changes to a source, token by token. Since only tokens are replaced and no newline is
// inserted, every line keeps its number.
class Editor {
 public:
  explicit Editor(std::string_view source) : source_(source) {}

  void replace(Token token, std::string text) { edits_.push_back({token, std::move(text)}); }
  void insert_before(Token token, std::string text) {
    replace(token.substr(0, 0), std::move(text));
  }
  void insert_after(Token token, std::string text) {
    replace(token.substr(token.size()), std::move(text));
  }

  std::string result();

 private:
  struct Edit {
    std::string_view old;
    std::string text;
  };

  std::string_view source_;
  std::vector<Edit> edits_;
};

// A run of tokens that can be read past either end, where it gives empty tokens.
class TokenView {
 public:
  explicit TokenView(const Tokens& tokens) : tokens_(tokens) {}

  int size() const { return static_cast<int>(tokens_.size()); }
  Token operator[](int i) const { return i >= 0 && i < size() ? tokens_[i] : Token{}; }
  bool is(int i, std::initializer_list<std::string_view> choices) const {
    return std::find(choices.begin(), choices.end(), (*this)[i]) != choices.end();
  }

  // The other half of the bracket at i, which is one of ()[]{}<>. Out of range if there is none.
  int partner(int i) const;

  // Tokens [first, last) on one line, without comments.
  std::string text(int first, int last) const;

 private:
  const Tokens& tokens_;
};

}  // namespace course::sim
