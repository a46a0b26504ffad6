#pragma once

// What the program's own debug information knows about an address.

#include <optional>

#include "common/simulator/memory/region.hpp"
#include "common/simulator/report/report.hpp"

namespace course::sim {

// The line of the user's code, even where one of the simulator's helpers was inlined into it.
SourceLine line_of(Code code);

// The function or the variable that holds an address, with the linker's name. Empty if none does.
struct Symbol : Range {
  std::string name;
};
Symbol symbol_at(Address address);

// "array `a`", from the source of the call that allocated it, or else "memory".
std::string describe_allocation(const Region& region);

// The global or static variable that holds an address.
std::optional<Range> variable_at(Address address);

}  // namespace course::sim
