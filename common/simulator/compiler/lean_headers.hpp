#pragma once

// For a short file, nvcc spends most of its time on headers that the file never asked for, because
// each of its stages reads them again. <cmath> brings Bessel's functions and their like, and
// --extended-lambda brings <functional> with several containers. Without the two, a kernel
// compiles in less than half the time, and to the same code.

#include <filesystem>
#include <optional>

#include "common/support/process.hpp"

namespace course::sim {

// Returns nvcc's options, changed so that those headers are left out. Returns nothing if the file's
// text shows that they may matter. A file that uses one of their names fails to compile with the
// changed options, so the caller must then compile it again with its own.
std::optional<Command> with_lean_headers(const std::filesystem::path& source, Command options);

}  // namespace course::sim
