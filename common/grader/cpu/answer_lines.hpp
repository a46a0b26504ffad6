#pragma once

// This file finds which line of a CPU answer is running. The answer must be built with debug
// information.

#include <filesystem>
#include <vector>

#include "common/simulator/simulator.hpp"

namespace course {

using ReturnAddresses = std::vector<void*>;

// return_addresses() returns the return addresses on the call stack, with the innermost call first.
ReturnAddresses return_addresses();

// line_in_answer() returns the line of the innermost call that is in the answer's own file. This
// function is slow, because it starts addr2line.
sim::SourceLine line_in_answer(const ReturnAddresses& calls, const std::filesystem::path& answer);

}  // namespace course
