#pragma once

// Inline PTX may declare a vector of registers, as in `.reg .v2 .u32 v;`. nvcc itself never does.

#include "common/simulator/ptx/syntax.hpp"

namespace course::sim::ptx {

// This declares v.x and v.y in the place of such a vector, and turns each use of v into {v.x, v.y}.
void split_vector_registers(Body& body);

}  // namespace course::sim::ptx
