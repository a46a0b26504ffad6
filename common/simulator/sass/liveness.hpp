#pragma once

// When its stores are undone, the replay needs only the values that lead to an address or a branch.
// In a GEMM, that leaves out all the multiply-adds. A compiler finds dead code in the same way: it
// works backwards from the uses, and notes which registers are "live".

#include "common/simulator/sass/instruction.hpp"

namespace course::sim::sass {

// For each instruction: whether nothing that is counted can depend on its result.
std::vector<bool> find_dead_results(const std::vector<Instruction>& program);

// Whether all that the instruction does is to make one register from operands of 32 bits.
bool is_plain_arithmetic(const Instruction& instruction);

}  // namespace course::sim::sass
