#pragma once

// This file finds the instructions whose results the replay can skip. When its stores are undone,
// the replay needs only the values that lead to an address or a branch. In a GEMM, that leaves out
// all the multiply-adds.
//
// A compiler finds dead code in the same way. It works backwards from the uses, and notes which
// registers are live, which means that a later instruction needs them.

#include "common/simulator/sass/instruction.hpp"

namespace course::sim::sass {

// The result is true for each instruction whose result cannot change any counter.
std::vector<bool> find_dead_results(const std::vector<Instruction>& program);

// This is true if the instruction only computes one register from operands of 32 bits.
bool is_plain_arithmetic(const Instruction& instruction);

}  // namespace course::sim::sass
