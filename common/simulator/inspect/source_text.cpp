// This file searches the tokens of the source for assignments, constants and template parameters.

#include "common/simulator/inspect/source_text.hpp"

#include <algorithm>
#include <climits>
#include <span>

#include "common/source/lexer.hpp"
#include "common/support/text.hpp"

namespace course::sim::inspect {
namespace {

using TokenSpan = std::span<const Token>;

bool has_token(TokenSpan tokens, Token token) {
  return std::ranges::find(tokens, token) != tokens.end();
}

std::string spelling_of(TokenSpan tokens) {
  if (tokens.empty()) return "";
  return {tokens.front().data(), tokens.back().data() + tokens.back().size()};
}

// This function splits at the commas that are outside all brackets. It stops at a closing bracket
// that has no opener.
std::vector<TokenSpan> split_at_commas(TokenSpan tokens, std::string_view openers = "([{",
                                       std::string_view closers = ")]}") {
  std::vector<TokenSpan> parts;
  std::size_t start = 0, end = 0;
  for (int depth = 0; end < tokens.size(); ++end) {
    if (openers.find(tokens[end]) != std::string_view::npos) ++depth;
    if (closers.find(tokens[end]) != std::string_view::npos && --depth < 0) break;
    if (depth > 0 || tokens[end] != ",") continue;
    parts.push_back(tokens.subspan(start, end - start));
    start = end + 1;
  }
  parts.push_back(tokens.subspan(start, end - start));
  return parts;
}

// The argument is the tokens that follow the `<` of a template.
std::vector<TokenSpan> split_template_list(TokenSpan tokens) {
  return split_at_commas(tokens, "(<", ")>");
}

std::size_t position_of(Token token, TokenSpan tokens) {
  return std::ranges::find(tokens, token) - tokens.begin();
}

// The lexer gives `|=` and `==` as two tokens each.
bool is_assigned(TokenSpan tokens, std::size_t name) {
  const auto at = [&](std::size_t index) { return index < tokens.size() ? tokens[index] : ""; };
  if (!is_identifier(tokens[name]) || (name > 0 && (at(name - 1) == "." || at(name - 1) == ">")))
    return false;
  const bool is_compound = at(name + 1) == "|" || at(name + 1) == "&" || at(name + 1) == "^";
  const std::size_t sign = name + (is_compound ? 2 : 1);
  const bool is_literal = (at(sign + 1) == "true" || at(sign + 1) == "false") &&
                          (at(sign + 2) == ";" || at(sign + 2) == ",");
  return at(sign) == "=" && at(sign + 1) != "=" && !is_literal;
}

// The result has the statements that are outside all functions and classes.
std::vector<TokenSpan> outermost_statements(TokenSpan tokens) {
  std::vector<TokenSpan> statements;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const TokenSpan so_far = tokens.subspan(start, i - start);
    if (tokens[i] == "{") {
      const bool is_linkage = so_far.size() == 2 && so_far[0] == "extern";
      if (depth > 0 || !(has_token(so_far, "namespace") || is_linkage)) ++depth;
    } else if (tokens[i] == "}") {
      depth = std::max(0, depth - 1);
    } else if (tokens[i] != ";") {
      continue;
    } else if (depth == 0) {
      statements.push_back(so_far);
    }
    start = i + 1;
  }
  return statements;
}

}  // namespace

std::string SourceText::text_of(const std::string& file, int first_line, int last_line) {
  const std::vector<std::string>& lines = sources_.lines(file);
  std::string text;
  for (int line = std::max(first_line, 1); line <= last_line && line <= std::ssize(lines); ++line)
    text += lines[line - 1] + '\n';
  return text;
}

std::vector<Assignment> SourceText::assignments_in(const SourceLine& where) {
  const std::string text = line(where);
  const Tokens tokens = lex(text).code;
  const bool is_one_statement = std::ranges::count(tokens, ";") <= 1;
  std::vector<Assignment> assignments;
  bool declares_bools = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == ";") declares_bools = false;
    const bool follows_bool = i > 0 && tokens[i - 1] == "bool";
    if (follows_bool && is_identifier(tokens[i])) declares_bools = true;
    if (!is_assigned(tokens, i)) continue;
    const bool is_first = i == 0 || (follows_bool && i <= 2);
    const bool is_plain =
        assignments.empty() ? is_first && is_one_statement : assignments[0].is_in_plain_line;
    assignments.push_back({std::string(tokens[i]),
                           follows_bool || (declares_bools && tokens[i - 1] == ","), is_plain});
  }
  return assignments;
}

int SourceText::end_of_scope(const SourceLine& where) {
  const std::string text = text_of(where.file, where.line, INT_MAX);
  int depth = 0;
  for (const Token token : lex(text).code) {
    if (token == "{") ++depth;
    if (token == "}" && --depth < 0)
      return where.line + static_cast<int>(std::count(text.data(), token.data(), '\n'));
  }
  return INT_MAX;
}

SourceText::Constants SourceText::find_constants(const std::string& file) {
  const std::string text = text_of(file, 1, INT_MAX);
  const Lexed lexed = lex(text);
  Constants constants;
  for (const TokenSpan statement : outermost_statements(lexed.code)) {
    if (!has_token(statement, "const") && !has_token(statement, "constexpr")) continue;
    for (const TokenSpan declarator : split_at_commas(statement)) {
      const std::size_t sign = position_of("=", declarator);
      if (sign > 0 && sign < declarator.size())
        constants.emplace(declarator[sign - 1], spelling_of(declarator.subspan(sign + 1)));
    }
  }
  // Inside an #if, a macro may never be defined, as when -D has given it another value.
  int open_conditions = 0;
  for (const Tokens& directive : lexed.directives) {
    if (directive.size() < 2) continue;
    if (directive[1].starts_with("if")) ++open_conditions;
    if (directive[1] == "endif") --open_conditions;
    if (directive[1] != "define" || directive.size() < 4) continue;
    const std::string value = spelling_of(TokenSpan(directive).subspan(3));
    constants.emplace(directive[2], open_conditions == 0 ? std::optional(value) : std::nullopt);
  }
  return constants;
}

std::optional<std::string> SourceText::constant(const std::string& file, const std::string& name) {
  if (!constants_.contains(file)) constants_[file] = find_constants(file);
  const Constants& constants = constants_.at(file);
  return constants.count(name) == 1 ? constants.find(name)->second : std::nullopt;
}

std::optional<std::string> SourceText::template_argument(const SourceLine& declared_at,
                                                         const std::string& function,
                                                         const std::string& name) {
  const Tokens spelt = lex(function).code;
  const std::size_t opener = position_of("<", spelt);
  if (opener == spelt.size()) return std::nullopt;
  const std::vector<TokenSpan> arguments =
      split_template_list(TokenSpan(spelt).subspan(opener + 1));

  const auto [entry, is_new] = template_parameters_.try_emplace(declared_at);
  std::vector<std::string>& parameters = entry->second;
  if (is_new) {
    const std::string text = text_of(declared_at.file, 1, declared_at.line);
    const Tokens tokens = lex(text).code;
    const auto after_keyword = std::find(tokens.rbegin(), tokens.rend(), "template").base();
    if (after_keyword == tokens.begin() || after_keyword == tokens.end()) return std::nullopt;
    for (const TokenSpan parameter : split_template_list({after_keyword + 1, tokens.end()})) {
      const std::size_t end = position_of("=", parameter);  // A default may follow the name.
      parameters.emplace_back(end > 0 ? parameter[end - 1] : "");
    }
  }
  const std::size_t index = std::ranges::find(parameters, name) - parameters.begin();
  if (index >= parameters.size() || parameters.size() != arguments.size()) return std::nullopt;
  return spelling_of(arguments[index]);
}

}  // namespace course::sim::inspect
