#pragma once

// This file prints a kernel's PTX or machine code beside its source, for --ptx and --sass.

#include "common/simulator/compiler/listing.hpp"

namespace course::sim {

// The text starts with the kernel's resources. Then each source line stands above the instructions
// that were made from it.
std::string annotate(const CompiledKernel& kernel, const std::vector<CodeLine>& code);

}  // namespace course::sim
