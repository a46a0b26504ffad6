#include "common/simulator/memory/local_memory.hpp"

#include <algorithm>
#include <cstring>

#include "common/support/host.hpp"

namespace course::sim {
namespace {

constexpr std::uint32_t kUnset = 0xFFDEADBE;  // A NaN, and an unlikely integer.

std::size_t in_whole_lines(std::size_t bytes) { return (bytes + 63) / 64 * 64; }

char* flags_of(const Range& variable, std::size_t zone) {
  return reinterpret_cast<char*>(variable.start + in_whole_lines(variable.bytes) + zone);
}

}  // namespace

void LocalMemory::Variable::note_write(std::size_t offset, int width) const {
  std::memset(flags_of(*this, kRedZone) + offset, 1, width);
}

// Not every write is traced (sincosf's, for one), so it must also still hold what it was filled
// with.
bool LocalMemory::Variable::is_unset(std::size_t offset, int width) const {
  const auto* words = reinterpret_cast<const std::uint32_t*>(start);
  return std::all_of(words + offset / 4, words + (offset + width + 3) / 4,
                     [](std::uint32_t word) { return word == kUnset; }) &&
         !std::memchr(flags_of(*this, kRedZone) + offset, 1, width);
}

bool LocalMemory::Variable::is_partly_written() const {
  return std::memchr(flags_of(*this, kRedZone), 1, bytes);
}

void LocalMemory::start(unsigned thread) {
  static const std::size_t for_one_thread = address_limit() ? 128 << 10 : 1 << 20;
  static const Mapping mapping(1024 * for_one_thread);
  arena_ = mapping;
  const std::size_t stagger = thread % 64 * 64;  // As for the stacks: to spread over the cache.
  free_ = {arena_.start + thread * for_one_thread + stagger, for_one_thread - stagger};
  variables_.clear();
}

Address LocalMemory::declare(const char* name, Address on_stack, const Layout& layout, bool is_set,
                             Code code, std::uint32_t now) {
  // A loop declares the same variable again and again.
  auto variable = std::ranges::find_if(
      variables_, [&](const Variable& v) { return v.on_stack == on_stack && v.layout == &layout; });
  if (variable == variables_.end()) {
    const std::size_t needed = 2 * (in_whole_lines(layout.bytes) + kRedZone);
    if (needed > free_.bytes || variables_.size() == kMostVariables) return on_stack;
    variable = variables_.insert(
        variables_.end(),
        {{free_.start + kRedZone, layout.bytes}, name, &layout, on_stack, code, now, is_set});
    free_ = {free_.start + needed, free_.bytes - needed};
  }
  *variable = {Range(*variable), name, &layout, on_stack, code, now, is_set};
  if (is_set) {
    std::memcpy(reinterpret_cast<void*>(variable->start), reinterpret_cast<const void*>(on_stack),
                layout.bytes);
  } else {
    std::fill_n(reinterpret_cast<std::uint32_t*>(variable->start), (layout.bytes + 3) / 4, kUnset);
    std::memset(flags_of(*variable, kRedZone), 0, layout.bytes);
  }
  return variable->start;
}

}  // namespace course::sim
