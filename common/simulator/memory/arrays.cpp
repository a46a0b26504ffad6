#include "common/simulator/memory/arrays.hpp"

#include <algorithm>
#include <climits>

#include "common/simulator/memory/global_memory.hpp"
#include "common/support/text.hpp"

namespace course::sim {

const PointerArgument* Arrays::argument_for(const Region& region) const {
  if (region.is_variable()) return nullptr;
  const auto pointer = std::ranges::find_if(pointers_, [&](const PointerArgument& argument) {
    return argument.address - region.start <= region.bytes;
  });
  return pointer == pointers_.end() ? nullptr : &*pointer;
}

const Layout& Arrays::layout_of(const Region& region) const {
  const PointerArgument* pointer = argument_for(region);
  return pointer ? pointer->layout : region.layout;
}

Region Arrays::named(const Region& region) const {
  Region copy = region;
  if (const PointerArgument* pointer = argument_for(region)) {
    const bool is_at_start = pointer->address == region.start;
    copy.name = is_at_start ? pointer->name : "(allocation of " + pointer->name + ")";
    copy.layout = pointer->layout;
  } else if (!region.is_variable()) {
    const SourceLine where = line_of(region.made_at);
    copy.name = "(" + with_commas(region.bytes) +
                (where.line ? " bytes from " + to_string(where) : " unnamed bytes") + ")";
  }
  return copy;
}

WildPointer Arrays::trace_back(Address address) const {
  WildPointer wild{address, {}};
  Address nearest = 0;
  for (const PointerArgument& pointer : pointers_) {
    if (!pointer.address) {
      wild.null_arguments.push_back(pointer.name);
      continue;
    }
    const Region* region = GlobalMemory::instance().find(pointer.address);
    if (!region && nearest < pointer.address && pointer.address <= address) {
      nearest = pointer.address;
      wild.argument = pointer.name;
    }
    // An int that has wrapped around is 2^32 below an index that would have been right.
    const auto element = std::max<std::int64_t>(1, std::int64_t(pointer.layout.element_bytes));
    const std::int64_t index = static_cast<std::int64_t>(address - pointer.address) / element;
    const bool is_huge = INT_MIN <= index && index < -(1 << 24) && GlobalMemory::in_arena(address);
    if (region && index < 0 && region->contains(address + (element << 32)))
      return {address, {}, pointer.name, index};
    if (region && is_huge && !wild.wrapped_index) wild = {address, {}, pointer.name, index};
  }
  return wild;
}

}  // namespace course::sim
