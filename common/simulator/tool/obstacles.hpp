#pragma once

// Some programs do not build because they need what the simulator lacks. A compiler only says that
// a name is unknown, so this finds out which library or feature the name belongs to.

#include <string>

namespace course::sim {

inline constexpr const char* kCannotRun = "the simulator cannot run ";

// Reads the messages of nvcc or of the linker. Returns a line for each thing that is lacking, with
// its place in the source, and then a hint. Empty if the messages have another cause.
std::string what_is_lacking(const std::string& messages);

}  // namespace course::sim
