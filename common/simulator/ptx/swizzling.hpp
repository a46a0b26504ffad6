#pragma once

// A thread finds its place in a swizzled tile by an exclusive or of the column with the row. It may
// take the row from the index into the tile, or from the bits of the address, as the hardware does.

#include "common/simulator/ptx/syntax.hpp"

namespace course::sim::ptx {

// This tells whether the kernel does the first, and never the second. It needs the optimised PTX,
// in which values stay in registers.
bool swizzles_by_index(const Unit& unit, const FunctionText& kernel);

}  // namespace course::sim::ptx
