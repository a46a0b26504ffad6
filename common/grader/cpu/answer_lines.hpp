#pragma once

// Finds the line of a CPU answer that is running. The answer must have debug information.

#include <filesystem>
#include <vector>

#include "common/simulator/simulator.hpp"

namespace course {

using ReturnAddresses = std::vector<void*>;

ReturnAddresses return_addresses();  // These are of the calls that led here, the innermost first.

// This is the innermost of those calls that is in the answer's own file. Finding it is slow.
sim::SourceLine line_in_answer(const ReturnAddresses& calls, const std::filesystem::path& answer);

}  // namespace course
