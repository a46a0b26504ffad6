#include <fmt/format.h>

#include <optional>

#include "common/simulator/rewriter/rules.hpp"

namespace course::sim {
namespace {

bool is_attribute(const TokenView& tokens, int i) {
  return tokens.is(i, {"__align__", "alignas", "__attribute__"}) && tokens[i + 1] == "(";
}

// A declaration of variables, as positions in the tokens.
struct Declaration {
  int first;
  int last;  // The semicolon, or in a macro that has none, the last token.
  std::vector<int> names;

  bool has(const TokenView& tokens, std::string_view word) const {
    for (int i = first; i <= last; ++i) {
      if (tokens[i] == word) return true;
    }
    return false;
  }
};

int start_of_declaration(const TokenView& tokens, int keyword) {
  for (int i = keyword;;) {
    const int attribute = tokens[i - 1] == ")" ? tokens.partner(i - 1) - 1 : -1;
    if (is_attribute(tokens, attribute)) {
      i = attribute;
    } else if (is_identifier(tokens[i - 1])) {
      --i;
    } else {
      return i;
    }
  }
}

// Gives nothing for a function.
std::optional<Declaration> parse_declaration(const TokenView& tokens, int keyword) {
  Declaration declaration{start_of_declaration(tokens, keyword), tokens.size() - 1, {}};
  int name = -1;  // Of the words outside brackets, the last before a comma or the end.
  bool in_initialiser = false;
  for (int i = keyword + 1; i <= tokens.size(); ++i) {
    if (i == tokens.size() || tokens.is(i, {",", ";"})) {
      if (name < 0) return std::nullopt;
      declaration.names.push_back(name);
      name = -1;
      in_initialiser = false;
      if (tokens[i] == ",") continue;
      declaration.last = std::min(i, declaration.last);
      return declaration;
    }
    if (is_attribute(tokens, i) || (tokens[i] == "decltype" && tokens[i + 1] == "(")) {
      i = tokens.partner(i + 1);
    } else if (!in_initialiser && tokens.is(i, {"(", "operator"})) {
      return std::nullopt;
    } else if (tokens.is(i, {"(", "[", "{"}) || (!in_initialiser && tokens[i] == "<")) {
      i = tokens.partner(i);
    } else if (tokens[i] == "=") {
      in_initialiser = true;
    } else if (!in_initialiser && is_identifier(tokens[i])) {
      name = i;
    }
  }
  return std::nullopt;
}

}  // namespace

void rewrite_shared(const TokenView& tokens, int keyword, Editor& editor) {
  const std::optional<Declaration> declaration = parse_declaration(tokens, keyword);
  if (!declaration) return;

  // A typedef takes no storage class, and every shared variable is generously aligned anyway.
  for (int i = declaration->first; i <= declaration->last; ++i) {
    if (tokens[i] == "{") i = tokens.partner(i);
    if (tokens.is(i, {"extern", "static"})) editor.replace(tokens[i], "");
    if (!is_attribute(tokens, i)) continue;
    for (int j = i; j <= tokens.partner(i + 1); ++j) editor.replace(tokens[j], "");
  }
  editor.replace(tokens[keyword], "typedef");

  std::string references;
  for (const int name : declaration->names) {
    editor.insert_before(tokens[name], "sim_type_");
    const std::string call =
        fmt::format("::course::sim::shared<sim_type_{0}>(\"{0}\")", tokens[name]);
    // Static, so that a lambda uses the variable itself and does not capture a copy.
    references +=
        fmt::format("; [[maybe_unused]] COURSE_SIM_STATIC auto& {} = {}", tokens[name], call);
    // All dynamic arrays share one place, which goes by the name that the running kernel gives it.
    if (declaration->has(tokens, "extern")) {
      references +=
          fmt::format("; [[maybe_unused]] auto* const sim_name_{} = &{}", tokens[name], call);
    }
  }
  const Token last = tokens[declaration->last];
  last == ";" ? editor.insert_before(last, references) : editor.insert_after(last, references);
}

void announce_variable(const TokenView& tokens, int keyword, Editor& editor) {
  if (tokens.is(keyword - 1, {"__device__", "__constant__", "__managed__"}))
    return;  // Done already.
  const std::optional<Declaration> declaration = parse_declaration(tokens, keyword);
  if (!declaration || tokens[declaration->last] != ";") return;
  const auto has = [&](std::string_view word) { return declaration->has(tokens, word); };
  const bool is_template = tokens[declaration->first - 1] == ">";
  if (is_template || has("extern") || has("constexpr") || has("__shared__")) return;

  const char* storage = has("__managed__")    ? "kManaged"
                        : has("__constant__") ? "kConstant"
                                              : "kDevice";
  for (const int name : declaration->names) {
    editor.insert_after(tokens[declaration->last],
                        fmt::format(" [[maybe_unused]] static const bool sim_knows_{0} = "
                                    "::course::sim::variable(\"{0}\", {0}, "
                                    "::course::sim::Storage::{1});",
                                    tokens[name], storage));
  }
}

}  // namespace course::sim
