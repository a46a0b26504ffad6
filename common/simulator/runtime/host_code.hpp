#pragma once

// This file finds the source lines of the host's calls, from the program's debug information. A
// Code is a small number that stands for such a place, with its call stack.

#include "common/simulator/memory/region.hpp"

namespace course::sim {

// The result stands for the calls that led here. Its call stack has only the user's own lines.
Code host_caller();

// This function gives the Code of one call alone. It is quicker, and it also works long after the
// call has returned.
Code code_of_call(const void* return_address);

// Inside an interpreter such as Python, only the lines of the library at this path are the user's.
void show_only_lines_of(std::string library);

// The result is "array `a`", with the name from the source of the allocating call, or else
// "memory".
std::string describe_allocation(const Region& region);

}  // namespace course::sim
