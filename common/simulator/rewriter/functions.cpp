#include <fmt/format.h>

#include <utility>

#include "common/simulator/rewriter/rules.hpp"

namespace course::sim {
namespace {

struct Head {
  int body = -1;  // Its opening brace.
  bool is_kernel = false, is_constexpr = false;
  bool is_for_device = false, is_for_host = false;  // Neither, if a macro says which.
  int parameters = -1;                              // Their opening parenthesis.
  std::string bounds = {};
};

// "(const float* a, int n[2] = {})" gives "a,n".
std::string parameter_names(const TokenView& tokens, int open) {
  std::string names, name;
  for (int i = open + 1; i < std::min(tokens.partner(open), tokens.size()); ++i) {
    if (is_identifier(tokens[i]) && tokens.is(i + 1, {",", ")", "[", "="})) name = tokens[i];
    if (tokens[i] == ",") names += std::exchange(name, "") + ',';
    if (tokens.is(i, {"(", "[", "{", "<"})) i = tokens.partner(i);
  }
  return names + name;
}

std::vector<bool> references_among(const TokenView& tokens, int open) {
  std::vector<bool> references(1);
  bool in_default = false;
  for (int i = open + 1; i < std::min(tokens.partner(open), tokens.size()); ++i) {
    in_default = tokens[i] == "=" || (in_default && tokens[i] != ",");
    if (tokens[i] == "&" && !in_default) references.back() = true;
    if (tokens[i] == ",") references.push_back(false);
    if (tokens.is(i, {"(", "[", "{", "<"})) i = tokens.partner(i);
  }
  return references;
}

Head parse_head(const TokenView& tokens, int keyword) {
  int first = keyword;
  while (first > 0 && !tokens.is(first - 1, {";", "{", "}"})) --first;
  Head head;
  bool has_parameters = false;
  for (int i = first; i < tokens.size() && !tokens.is(i, {";", "}"}); ++i) {
    head.is_kernel = head.is_kernel || tokens[i] == "__global__";
    head.is_for_device |= tokens.is(i, {"__global__", "__device__"});
    head.is_for_host |= tokens[i] == "__host__";
    head.is_constexpr = head.is_constexpr || tokens.is(i, {"constexpr", "consteval"});
    if (tokens[i] == "__launch_bounds__" && tokens[i + 1] == "(")
      head.bounds = tokens.text(i + 2, std::min(tokens.partner(i + 1), tokens.size()));
    if (i < keyword) continue;
    if (tokens[i] == "=" && !has_parameters && tokens[i - 1] != "operator" &&
        is_identifier(tokens[i - 1]))
      break;  // A variable.
    if (tokens[i] == "(") {
      has_parameters =
          has_parameters || !tokens.is(i - 1, {"__align__", "alignas", "__attribute__"});
      if (head.is_kernel) head.parameters = i;
      i = tokens.partner(i);
    } else if (tokens[i] == "{") {
      const bool initialises_member = tokens.is(i - 2, {":", ","}) && is_identifier(tokens[i - 1]);
      if (has_parameters && !initialises_member) head.body = i;
      if (!initialises_member) break;
      i = tokens.partner(i);
    }
  }
  return head;
}

bool holds(const TokenView& tokens, int first, int last, std::string_view word) {
  for (int i = first; i < last; ++i) {
    if (tokens[i] == word) return true;
  }
  return false;
}

// Whether the brace at `open` starts statements among which a reference may be declared. A switch
// would jump past it, and a struct's members are not variables.
bool opens_statements(const TokenView& tokens, int open) {
  if (tokens[open - 1] == ")")
    return tokens[tokens.partner(open - 1) - 1] != "switch" &&
           !tokens.is(tokens.partner(open - 1) - 1, {"alignas", "__align__"});
  return tokens.is(open - 1, {";", "{", "}", "else", "do", ":", "mutable"});
}

void watch_block(const TokenView& tokens, int open, bool has_statements, Editor& editor) {
  const int close = std::min(tokens.partner(open), tokens.size());
  for (int i = open + 1; i < close; ++i) {
    const bool starts_loop = tokens[i - 2] == "for" && tokens[i - 1] == "(";
    if (starts_loop || (has_statements && tokens.is(i - 1, {"{", "}", ";"})))
      rewrite_locals(tokens, i, editor);
    if (tokens[i] != "{") continue;
    watch_block(tokens, i, opens_statements(tokens, i), editor);
    i = tokens.partner(i);
  }
}

void rewrite_printf(const TokenView& tokens, int name, Editor& editor) {
  if (tokens.is(name - 1, {".", ">"}) ||
      is_identifier(tokens[name - 1]) != tokens.is(name - 1, {"else", "do", "return"}))
    return;
  if (tokens.text(name - 2, name) == "::") {
    const int first = tokens[name - 3] == "std" ? name - 3 : name - 2;
    if (is_identifier(tokens[first - 1]) && first == name - 2) return;  // Somebody else's.
    for (int i = first; i < name; ++i) editor.replace(tokens[i], "");
  }
  editor.replace(tokens[name], " ::course::sim::print");
}

}  // namespace

int rewrite_function(const TokenView& tokens, int keyword, bool watch_locals, Kernels& kernels,
                     Tokens& device_only, Editor& editor) {
  const Head head = parse_head(tokens, keyword);
  if (is_identifier(tokens[head.parameters - 1])) {
    const std::vector<bool> references = references_among(tokens, head.parameters);
    std::vector<bool>& known =
        kernels.try_emplace(std::string(tokens[head.parameters - 1]), references).first->second;
    if (known != references) known.clear();  // Overloads disagree.
  }
  const int close = head.body < 0 ? tokens.size() : tokens.partner(head.body);
  if (close >= tokens.size()) return keyword;

  if (head.is_kernel)
    editor.insert_after(
        tokens[head.body],
        fmt::format(" ::course::sim::enter_kernel(\"{}\"{}{});",
                    head.parameters < 0 ? "" : parameter_names(tokens, head.parameters),
                    head.bounds.empty() ? "" : ", ", head.bounds));
  for (int i = head.body; i < close; ++i) {
    if (tokens[i] == "printf" && tokens[i + 1] == "(") rewrite_printf(tokens, i, editor);
  }
  if (head.is_for_device && !head.is_for_host) {
    rewrite_device_only(tokens, head.body, close, editor);
    device_only.emplace_back(tokens[head.body].data(), tokens[close].data());
  }
  if (watch_locals && !head.is_constexpr && !holds(tokens, head.body, close, "goto"))
    watch_block(tokens, head.body, true, editor);
  return close;
}

}  // namespace course::sim
