#include "common/simulator/tests/edge_forms.hpp"

#include <fmt/core.h>

#include <sstream>

namespace course::edge {
namespace {

void replace_every(std::string& text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

Form parse_form(const std::string& line) {
  const std::size_t colon = line.find(" : "), tilde = line.find(" ~ ");
  Form form{{}, line.substr(colon + 3, tilde - colon - 3), {}};
  std::istringstream kinds(line.substr(0, colon));
  for (std::string kind; kinds >> kind;) form.operand_kinds.push_back(kind);

  if (tilde != std::string::npos) {
    std::string type, ulps, absolute;
    std::istringstream(line.substr(tilde + 3) + " 0") >> type >> ulps >> absolute;
    form.tolerance = {float_layout(type).value(), std::stod(ulps), std::stod(absolute)};
  }
  return form;
}

// Makes a form for each choice in the line's lists. The first that is left has that number.
void expand_choices(const std::string& line, int number, std::vector<Form>& forms) {
  const std::size_t open = line.find('<'), close = line.find('>');
  if (open == std::string::npos) return forms.push_back(parse_form(line));

  std::istringstream choices(line.substr(open + 1, close - open - 1));
  for (std::string choice; std::getline(choices, choice, ',');) {
    std::string chosen = line.substr(0, open) + choice + line.substr(close + 1);
    replace_every(chosen, fmt::format("${}", number), choice);
    expand_choices(chosen, number + 1, forms);
  }
}

const char* cpp_type(const std::string& kind) {
  return kind == "f32" ? "float" : kind == "f64" ? "double" : "int";
}

}  // namespace

std::optional<FloatLayout> float_layout(const std::string& type) {
  const int parts = type.ends_with("x2") ? 2 : 1;
  if (type.starts_with("f16")) return FloatLayout{5, 10, parts};
  if (type.starts_with("bf16")) return FloatLayout{8, 7, parts};
  if (type == "f32") return FloatLayout{8, 23, 1};
  if (type == "f64") return FloatLayout{11, 52, 1};
  return std::nullopt;
}

std::vector<Form> parse_forms(const std::string& list) {
  std::vector<Form> forms;
  std::istringstream lines(list);
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && line[0] != '#') expand_choices(line, 1, forms);
  }
  return forms;
}

std::string source_of_forms(const std::vector<Form>& forms) {
  std::string source;
  for (std::size_t i = 0; i < forms.size(); ++i) {
    std::string text = forms[i].text;
    if (text.ends_with(')')) {
      source +=
          fmt::format("CPP_FORM({}, {}, {}, {})\n", i, cpp_type(forms[i].operand_kinds.front()),
                      cpp_type(forms[i].operand_kinds.back()), text);
    } else {
      replace_every(text, "%", "%%");
      source += fmt::format("PTX_FORM({}, \"{}{}\")\n", i, text, text.ends_with("; }") ? "" : ";");
    }
  }
  return source;
}

}  // namespace course::edge
