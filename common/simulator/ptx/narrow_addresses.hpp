#pragma once

// On a GPU, a shared address is a small number, so a kernel may keep it in 16 bits. That would cut
// off the variable's number, which the simulator usually keeps in the upper bits.

#include "common/simulator/ptx/syntax.hpp"

namespace course::sim::ptx {

// This tells whether the kernel drops the upper bits of a shared address. It needs the optimised
// PTX, in which helpers are inlined and values stay in registers.
bool narrows_shared_addresses(const Unit& unit, const FunctionText& kernel);

}  // namespace course::sim::ptx
