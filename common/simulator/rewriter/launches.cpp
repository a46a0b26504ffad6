#include <fmt/format.h>

#include <utility>

#include "common/simulator/rewriter/rules.hpp"

namespace course::sim {
namespace {

// The `>>>` that is followed by the arguments.
int end_of_configuration(const TokenView& tokens, int chevrons) {
  for (int i = chevrons + 3; i < tokens.size() && tokens[i] != ";"; ++i) {
    if (tokens.is(i, {"(", "[", "{"})) i = tokens.partner(i);
    if (tokens[i] == ">" && tokens[i + 1] == ">" && tokens[i + 2] == ">" && tokens[i + 3] == "(") {
      return i;
    }
  }
  return -1;
}

// The lambda's parameters, and the arguments that it passes to the kernel.
struct Forwarding {
  std::string parameters = "const auto&... sim_arguments";
  std::string arguments = "sim_arguments...";
};

// A literal 0 or NULL can stand for a pointer, but no longer once it has passed through a
// parameter, so the lambda repeats it. And for a reference, the launch passes an address.
Forwarding forward(const TokenView& tokens, int open, int close,
                   const std::vector<bool>& references, Editor& editor) {
  std::vector<std::pair<int, int>> arguments;
  for (int first = open + 1, i = first; i <= close; ++i) {
    if (tokens.is(i, {"<", "__VA_ARGS__"}) || tokens.text(i, i + 3) == "...") return {};
    if (tokens.is(i, {"(", "[", "{"})) i = tokens.partner(i);
    if (i == close || tokens[i] == ",") arguments.emplace_back(std::exchange(first, i + 1), i);
  }
  Forwarding each{"", ""};
  bool is_special = false;
  for (std::size_t number = 0; const auto& [first, end] : arguments) {
    const bool is_reference = number < references.size() && references[number];
    const bool is_null = end == first + 1 && tokens.is(first, {"0", "NULL"});
    const std::string name = is_null ? "" : fmt::format("sim_argument{}", number);
    const std::string_view comma = ++number == arguments.size() ? "" : ", ";
    each.parameters += fmt::format("const auto& {}{}", name, comma);
    each.arguments +=
        fmt::format("{}{}{}", is_reference ? "*" : "", is_null ? tokens[first] : name, comma);
    is_special |= is_null || is_reference;
    if (!is_reference) continue;
    editor.insert_before(tokens[first], "::course::sim::address_of(");
    editor.insert_before(tokens[end], ")");
  }
  return is_special ? each : Forwarding{};
}

}  // namespace

// Walks back over something like `ns::kernel<T, 4>`, `table[i]` or `(*pointer)`.
int start_of_kernel(const TokenView& tokens, int chevrons) {
  int i = chevrons - 1;
  while (true) {
    while (tokens.is(i, {">", "]"})) i = tokens.partner(i) - 1;
    if (tokens[i] == ")") return tokens.partner(i);
    if (!is_identifier(tokens[i])) return -1;
    const std::string before = tokens.text(i - 2, i);
    if (tokens[i - 1] == ".") {
      i -= 2;
    } else if (before != "::" && before != "->" && before != "##") {
      return i;
    } else if (tokens[i - 3] == ">" ||
               (is_identifier(tokens[i - 3]) && !tokens.is(i - 3, {"else", "return"}))) {
      i -= 3;
    } else {
      return i - 2;  // ::kernel
    }
  }
}

void rewrite_launch(const TokenView& tokens, int chevrons, const Kernels& kernels, Editor& editor) {
  const int start = start_of_kernel(tokens, chevrons), end = end_of_configuration(tokens, chevrons);
  if (start < 0 || end < 0) return;
  const int open = end + 3, close = tokens.partner(open);
  if (close >= tokens.size()) return;

  const auto kernel = kernels.find(
      tokens[tokens[chevrons - 1] == ">" ? tokens.partner(chevrons - 1) - 1 : chevrons - 1]);
  const Forwarding forwarding = forward(
      tokens, open, close, kernel == kernels.end() ? std::vector<bool>{} : kernel->second, editor);
  editor.insert_before(
      tokens[start],
      fmt::format("::course::sim::launch({{COURSE_SIM_TEXT({}), COURSE_SIM_TEXT({}), __FILE__, "
                  "__LINE__, COURSE_SIM_UNIT}}, [=]({}) {{ ",
                  tokens.text(start, chevrons), tokens.text(open + 1, close),
                  forwarding.parameters));
  editor.replace(tokens[chevrons], fmt::format("({}); }}, ", forwarding.arguments));
  editor.replace(tokens[end], ")");
  for (const int i : {chevrons + 1, chevrons + 2, end + 1, end + 2}) editor.replace(tokens[i], "");
}

void rewrite_untyped_kernel(const TokenView& tokens, int name, Editor& editor) {
  const int last = tokens[name + 1] == "<" ? tokens.partner(name + 1) : name;
  int cast = name - 1;
  while (tokens.is(cast, {"&", "("})) --cast;
  if (tokens[cast - 2] != "void" || tokens[cast - 1] != "*" || !tokens.is(cast, {")", ">"}) ||
      !tokens.is(last + 1, {",", ")", ";", "}"}))
    return;
  editor.insert_before(tokens[tokens[name - 1] == "&" ? name - 1 : name],
                       "::course::sim::known_kernel(");
  editor.insert_after(tokens[last], fmt::format(", \"{}\")", tokens[name]));
}

}  // namespace course::sim
