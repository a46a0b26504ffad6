#pragma once

// This file explains a build that fails because the program needs something that the simulator
// lacks. A compiler only says that a name is unknown. This file finds out which library or feature
// the name belongs to.

#include <string>

namespace course::sim {

inline constexpr const char* kCannotRun = "the simulator cannot run ";

// This function reads the messages of nvcc or of the linker. The result has a line for each missing
// thing, with its place in the source, and then a hint. It is empty if the messages have another
// cause.
std::string what_is_lacking(const std::string& messages);

}  // namespace course::sim
