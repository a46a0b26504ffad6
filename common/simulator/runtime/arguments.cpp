// This file finds the names and the types of the pointers among a launch's arguments. The debug
// information gives the kernel's names for them. The source at the launch gives the host's names.

#include <algorithm>
#include <cstring>

#include "common/simulator/compiler/restrict_parameters.hpp"
#include "common/simulator/compiler/sources.hpp"
#include "common/simulator/ptx/module.hpp"
#include "common/simulator/runtime/launch.hpp"
#include "common/support/text.hpp"

namespace course::sim {
namespace {

// The text starts after an opening parenthesis. For example, "a, f(b, c), d) ..." gives "a", "f(b,
// c)" and "d".
std::vector<std::string> split_arguments(std::string_view text) {
  std::vector<std::string> arguments(1);
  int depth = 0;
  for (const char c : text) {
    depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    if (depth < 0) break;
    if (c == ',' && depth == 0) {
      arguments.emplace_back();
    } else {
      arguments.back() += c;
    }
  }
  for (std::string& argument : arguments) argument = trim(argument);
  return arguments;
}

// This function joins some source lines into one text, without their comments.
std::string code_from(Sources& sources, const SourceLine& first, int lines) {
  std::string text;
  for (int line = first.line; line < first.line + lines; ++line) {
    const std::string whole = sources.line({first.file, line});
    text += trim(whole.substr(0, whole.find("//"))) + ' ';
  }
  return text;
}

// The result is empty if the launch is not written out on its line, as in a macro or with
// cudaLaunchKernel.
std::vector<std::string> arguments_as_written(const Launch& launch) {
  constexpr int kLongestLaunch = 16;  // A launch may be spread over this many lines.
  const SourceLine where = line_of(launch.code);
  Sources sources;
  const std::string first = sources.line(where);
  const std::string text = code_from(sources, where, kLongestLaunch);
  std::string name = launch.kernel->name().substr(0, launch.kernel->name().find('<'));
  name.erase(0, name.rfind(':') + 1);
  const std::size_t start = first.find(name) == std::string::npos ? 0 : text.find(name);
  const std::size_t close = text.find(">>>", text.find("<<<", start));
  if (first.find("<<<") == std::string::npos || close == std::string::npos) return {};
  return split_arguments(std::string_view(text).substr(text.find('(', close) + 1));
}

// The returned pointers have no addresses yet.
std::vector<PointerArgument> find_pointers(const Launch& launch) {
  const Kernel& kernel = *launch.kernel;
  const ptx::SourceFunction source = kernel.file().debug_info().function(kernel.symbol());
  const std::vector<std::string> written = arguments_as_written(launch);
  const std::size_t count = kernel.parameters().size();
  std::vector<PointerArgument> pointers;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [offset, bytes] = kernel.parameters()[i];
    ptx::SourceFunction::Parameter parameter;
    if (source.parameters.size() == count) {
      parameter = source.parameters[i];
    } else if (bytes == sizeof(void*)) {  // Without debug information, this may be a pointer.
      parameter.pointers = {{0, "", {}}};
    }
    std::string name = written.size() == count ? written[i] : parameter.name;
    if (name.empty()) name = "argument " + std::to_string(i + 1);
    for (const ptx::PointerField& field : parameter.pointers) {
      if (field.offset + sizeof(void*) > bytes) continue;
      const std::string& own_name = parameter.name.empty() ? name : parameter.name;
      pointers.push_back(
          {0, name + field.member, own_name + field.member, field.layout, offset + field.offset,
           field.member.empty() &&
               is_restrict_parameter(kernel.file().code.messages, kernel.symbol(), i)});
    }
  }
  return pointers;
}

}  // namespace

std::vector<PointerArgument> pointer_arguments(const Launch& launch) {
  static auto& known = *new std::map<std::pair<const Kernel*, Code>, std::vector<PointerArgument>>;
  const auto [entry, is_new] = known.try_emplace({launch.kernel, launch.code});
  if (is_new) entry->second = find_pointers(launch);
  std::vector<PointerArgument> pointers = entry->second;
  for (PointerArgument& pointer : pointers)
    std::memcpy(&pointer.address, launch.parameters.data() + pointer.offset, sizeof(Address));
  return pointers;
}

}  // namespace course::sim
