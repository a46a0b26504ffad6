#pragma once

#include "common/simulator/diagnosis/explain.hpp"

// Where the function that uses this was called from.
#define COURSE_CALLER reinterpret_cast<course::sim::Code>(__builtin_return_address(0))

namespace course::sim {

// Reports one access, of 1, 2, 4, 8 or 16 bytes, before it happens. May end the launch instead.
void observe(const void* address, int width, Action action, Code code);

// Is set by every function that was compiled to be traced.
inline constinit bool has_run_traced_code = false;

}  // namespace course::sim
