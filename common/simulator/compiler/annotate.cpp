// This file interleaves a kernel's instructions with the source lines that they came from.

#include "common/simulator/compiler/annotate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/simulator/compiler/sources.hpp"
#include "common/support/terminal.hpp"
#include "common/support/text.hpp"

namespace course::sim {

std::string annotate(const CompiledKernel& kernel, const std::vector<CodeLine>& code) {
  std::multimap<std::size_t, std::string> labels;
  for (const auto& [name, index] : kernel.labels) {
    const auto goes_there = [target = '(' + name + ')'](const CodeLine& line) {
      return line.text.ends_with(target);
    };
    if (index > 0 && std::ranges::any_of(code, goes_there)) labels.emplace(index, name);
  }
  std::string text = fmt::format("{}: {}\n", paint(kernel_name(kernel.symbol), Colour::kBold),
                                 describe(kernel.resources));
  Sources sources;
  SourceLine where;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].where != where) {
      where = code[i].where;
      text += paint(fmt::format("{}  {}", to_string(where), trim(sources.line(where))),
                    Colour::kGreen) +
              '\n';
    }
    for (auto [label, end] = labels.equal_range(i); label != end; ++label)
      text += fmt::format("  {}:\n", label->second);
    text += fmt::format("{}{}\n", code[i].text.ends_with(':') ? "  " : "      ", code[i].text);
  }
  return text;
}

}  // namespace course::sim
