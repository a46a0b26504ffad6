#pragma once

// Places in the host's code, and what the program's debug information knows about them.

#include "common/simulator/memory/region.hpp"

namespace course::sim {

// The calls that led here. Only the user's own lines will be in its call stack.
Code host_caller();

// The same, for one call alone. That is quicker, and the call may have returned long ago.
Code code_of_call(const void* return_address);

// Inside an interpreter such as Python, only the lines of the library at this path are the user's.
void show_only_lines_of(std::string library);

// "array `a`", from the source of the call that allocated it, or else "memory".
std::string describe_allocation(const Region& region);

}  // namespace course::sim
