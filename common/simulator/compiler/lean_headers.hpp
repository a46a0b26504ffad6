#pragma once

// This file makes nvcc quicker by leaving out large headers that few programs use. <cmath> brings
// in special functions, such as Bessel's. --extended-lambda brings in <functional> and several
// containers. cuda_runtime.h brings in the functions for textures, among others. Each of nvcc's
// stages reads them again, which is most of its time on a short file. Without them, a kernel
// compiles to the same code in less than half the time.

#include <filesystem>
#include <optional>

#include "common/support/process.hpp"

namespace course::sim {

// The result is nvcc's options, changed so that those headers are left out. It is empty if the
// file's text shows that they may matter. A file that uses one of their names fails to compile with
// the changed options. The caller must then compile it again with the original options.
std::optional<Command> with_lean_headers(const std::filesystem::path& source, Command options);

}  // namespace course::sim
