#pragma once

// A Code stands for a place in the program, on the host or the device, together with the calls that
// led there. It is small enough to keep beside every word of memory, and is turned into lines of
// source only when a finding needs them.

#include <cstdint>
#include <functional>

#include "common/simulator/compiler/source_line.hpp"

namespace course::sim {

using Code = std::uint32_t;  // 0 is nowhere.

// This returns the first of `count` new codes. `resolve` is given a code's distance from that one.
Code reserve_codes(std::uint32_t count, std::function<CallStack(std::uint32_t)> resolve);

CallStack call_stack(Code code);

// This gives the innermost line that is the user's own, and not in a system header.
SourceLine line_of(Code code);

bool is_in_system_header(Code code);

}  // namespace course::sim
