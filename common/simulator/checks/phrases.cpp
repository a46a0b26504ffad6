#include "common/simulator/checks/phrases.hpp"

#include <fmt/format.h>

#include <array>

#include "common/simulator/runtime/host_code.hpp"

namespace course::sim {
namespace {

constinit dim3 grid_size, block_size;

std::string coordinates(unsigned index, dim3 size) {
  const unsigned x = index % size.x, y = index / size.x % size.y, z = index / size.x / size.y;
  if (size.z > 1) return fmt::format("({},{},{})", x, y, z);
  return size.y > 1 ? fmt::format("({},{})", x, y) : std::to_string(x);
}

}  // namespace

void explain_in_terms_of(dim3 grid, dim3 block) {
  grid_size = grid;
  block_size = block;
}

namespace phrases {

std::string thread_name(unsigned thread) { return coordinates(thread, block_size); }

Note in_block(const Culprit& who, const std::string& deed) {
  return {line_of(who.code),
          fmt::format("thread {} of block {} {}", coordinates(who.thread, block_size),
                      coordinates(who.block, grid_size), deed)};
}

Note in_same_block(const Culprit& who, const std::string& deed) {
  return {line_of(who.code),
          fmt::format("thread {} {}", coordinates(who.thread, block_size), deed)};
}

std::string verb(const Culprit& who) {
  constexpr std::array kVerbs = {"reads", "writes", "updates", "starts a copy into"};
  return kVerbs.at(static_cast<std::size_t>(who.action));
}

std::string element(const Target& what) {
  std::string text = what.name;
  std::ptrdiff_t rest = what.offset;
  for (const auto stride : what.region.layout.strides) {
    if (stride == 0) break;
    const auto step = static_cast<std::ptrdiff_t>(stride);
    const std::ptrdiff_t index = (rest < 0 ? rest - step + 1 : rest) / step;  // Rounded down.
    text += fmt::format("[{}]", index);
    rest -= index * step;
  }
  return text;
}

std::string array(const Target& what) {
  const MemoryKind kind = what.region.kind;
  return fmt::format("{} {} `{}`",
                     kind == MemoryKind::kShared     ? "shared"
                     : kind == MemoryKind::kLocal    ? "local"
                     : kind == MemoryKind::kConstant ? "constant"
                                                     : "global",
                     what.region.layout.strides[0] ? "array" : "variable", what.name);
}

Note access(const Culprit& who, const Target& what, const std::string& remark) {
  return in_block(who, verb(who) + " " + element(what) + remark);
}

}  // namespace phrases
}  // namespace course::sim
