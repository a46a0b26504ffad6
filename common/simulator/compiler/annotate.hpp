#pragma once

#include "common/simulator/compiler/listing.hpp"

namespace course::sim {

// A kernel's needs, and then its code, with each line of source above the instructions made of it.
std::string annotate(const CompiledKernel& kernel, const std::vector<CodeLine>& code);

}  // namespace course::sim
