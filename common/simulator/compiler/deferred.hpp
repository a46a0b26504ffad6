#pragma once

// This file compiles a kernel when it is first launched. Some library files have dozens of large
// kernels, and a run launches at most a few of them. With --sim-defer, the build compiles only the
// host code of such a file, and stores its preprocessed text for later.

#include <string>

#include "common/simulator/compiler/device_code.hpp"

namespace course::sim {

// The returned package has this one kernel of a deferred file. Each package has its own copy of the
// file's variables, so a deferred file must never change a variable. A failure throws InputError.
std::string compile_deferred(const DeviceCode& file, const std::string& kernel_symbol);

}  // namespace course::sim
