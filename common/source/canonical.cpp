// This file rewrites source code into a canonical form, by joining its tokens and numbering its
// names.

#include "common/source/canonical.hpp"

#include <map>
#include <set>
#include <vector>

#include "common/source/lexer.hpp"
#include "common/support/text.hpp"

namespace course {
namespace {

// This function drops a byte-order mark and the #include lines. It puts the other directives first,
// because the code may use their macros.
Tokens significant_tokens(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  const Lexed lexed = lex(source);
  Tokens tokens;
  for (const Tokens& directive : lexed.directives) {
    if (directive.size() > 1 && directive[1] != "include")
      tokens.insert(tokens.end(), directive.begin(), directive.end());
  }
  tokens.insert(tokens.end(), lexed.code.begin(), lexed.code.end());
  return tokens;
}

// The result is true if the word belongs to C++ or CUDA, so that the file's author cannot rename
// it.
bool is_built_in(Token word, Token before) {
  static const std::vector<std::string> words = split(
      "alignas auto bool break case char class const constexpr continue default define delete do "
      "double "
      "else enum extern false float for goto if inline int long namespace new nullptr pragma "
      "reinterpret_cast return short signed size_t sizeof static static_cast struct switch "
      "template true "
      "typedef typename union unroll unsigned using void volatile while "
      "blockDim blockIdx dim3 float2 float4 gridDim half int2 int4 max min std threadIdx uint4 "
      "warpSize "
      "expf fmaf fmaxf fminf sqrtf",
      ' ');
  static const std::set<Token> fixed(words.begin(), words.end());
  const bool is_axis = before == "." && (word == "x" || word == "y" || word == "z" || word == "w");
  return is_axis || fixed.contains(word) || word.starts_with("__") || word.starts_with("cuda") ||
         word.starts_with("atomic");
}

// In `int row`, the word before `row` shows that a new variable starts here.
bool follows_a_type(Token before) {
  return is_identifier(before) && before != "return" && before != "else" && before != "case" &&
         before != "do" && before != "const" && before != "unroll";
}

// This class numbers the names in the order in which they appear. A name that is declared again
// gets a new number. So two loops look the same whether or not their counters have the same name.
class Numbering {
 public:
  int number_of(Token name, bool is_declared_here) {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (is_declared_here && scopes_.size() > 1) break;
      if (scope->contains(name)) return scope->at(name);
    }
    return scopes_.back()[name] = count_++;
  }

  // This function opens and closes scopes. A scope is the text between braces, and a function's
  // parameters belong to the scope of its body.
  void follow(Token punctuation) {
    if (punctuation == "(" && scopes_.size() == 1) {
      scopes_.emplace_back();
      in_parameters_ = true;
    } else if (punctuation == "{") {
      if (!in_parameters_ && scopes_.size() < kMostScopes) scopes_.emplace_back();
      in_parameters_ = false;
    } else if ((punctuation == "}" || (punctuation == ";" && in_parameters_)) &&
               scopes_.size() > 1) {
      scopes_.pop_back();
      in_parameters_ = false;
    }
  }

 private:
  // This limit on nested scopes keeps a file with thousands of braces quick to read.
  static constexpr std::size_t kMostScopes = 64;

  std::vector<std::map<Token, int>> scopes_{1};
  bool in_parameters_ = false;
  int count_ = 0;
};

}  // namespace

std::string without_layout(std::string_view source) {
  std::string text;
  for (const Token token : significant_tokens(source)) text.append(token) += ' ';
  return text;
}

std::string without_names(std::string_view source) {
  std::string text;
  Numbering numbering;
  Token before;
  for (const Token token : significant_tokens(source)) {
    if (is_identifier(token) && !is_built_in(token, before)) {
      text += '$' + std::to_string(numbering.number_of(token, follows_a_type(before)));
    } else {
      numbering.follow(token);
      text += token;
    }
    text += ' ';
    before = token;
  }
  return text;
}

}  // namespace course
