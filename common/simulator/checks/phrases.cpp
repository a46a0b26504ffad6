#include "common/simulator/checks/phrases.hpp"

#include <fmt/format.h>

namespace course::sim {
namespace {

std::string as_coordinates(std::uint64_t number, dim3 size) {
  const uint3 at = coordinates(number, size);
  if (size.z > 1) return fmt::format("({},{},{})", at.x, at.y, at.z);
  return size.y > 1 ? fmt::format("({},{})", at.x, at.y) : std::to_string(at.x);
}

}  // namespace

std::string verb(Action action) {
  constexpr std::array kVerbs = {"reads", "writes", "updates", "starts a copy into"};
  return kVerbs.at(static_cast<std::size_t>(action));
}

std::string Target::element() const {
  std::string text = region.name;
  std::ptrdiff_t rest = offset;
  for (const std::size_t stride : region.layout.strides) {
    const auto step = static_cast<std::ptrdiff_t>(stride);
    // The index is rounded down.
    const std::ptrdiff_t index = (rest < 0 ? rest - step + 1 : rest) / step;
    text += fmt::format("[{}]", index);
    rest -= index * step;
  }
  return text;
}

std::string Target::array() const {
  return fmt::format("{} {} `{}`",
                     region.kind == MemoryKind::kShared     ? "shared"
                     : region.kind == MemoryKind::kLocal    ? "local"
                     : region.kind == MemoryKind::kConstant ? "constant"
                                                            : "global",
                     region.layout.strides.empty() ? "variable" : "array", region.name);
}

Target Phrases::target(const Region& region, std::ptrdiff_t offset, int width) const {
  Target what{arrays.named(region), offset, width};
  if (what.region.layout.element_bytes == 0) {  // Then the access itself tells an element's size.
    const auto bytes = static_cast<std::size_t>(width);
    what.region.layout = {bytes, {bytes}};
  }
  const PointerArgument* argument = arrays.argument_for(region);
  if (argument && argument->parameter_name != argument->name)
    what.parameter_name = argument->parameter_name;
  return what;
}

std::string Phrases::thread_name(unsigned thread) const {
  return as_coordinates(thread, shape.block);
}

std::string Phrases::block_name(std::uint64_t block) const {
  return as_coordinates(block, shape.grid);
}

Note Phrases::in_block(const ThreadAt& who, const std::string& text) const {
  return in_same_block(who, fmt::format("of block {} {}", block_name(who.block), text));
}

Note Phrases::in_same_block(const ThreadAt& who, const std::string& text) const {
  Note note = note_at(who.code, fmt::format("thread {} {}", thread_name(who.thread), text));
  note.who = ThreadInGrid{who.block, who.thread};
  return note;
}

Note Phrases::access(const ThreadAt& who, const Target& what, const std::string& remark) const {
  return in_block(who, verb(who.action) + " " + what.element() + remark);
}

Finding Phrases::about(const Target& what, Finding finding) const {
  if (!what.parameter_name.empty() && kernel_.line > 0 && !is_system_header(kernel_.file))
    finding.notes.push_back({kernel_, "the kernel calls it `" + what.parameter_name + "`"});
  return finding;
}

}  // namespace course::sim
