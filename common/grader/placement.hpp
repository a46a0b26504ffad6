#pragma once

// This file moves a step's operands to other addresses, to expose bugs that the usual addresses
// hide.

#include "common/harness/step.hpp"

namespace course {

// with_operand_shifted() returns a GPU step in which one operand starts one element into its
// allocation. That operand is then not aligned for wide accesses. `operand` numbers the inputs
// first, and then the output.
Step with_operand_shifted(Step step, std::size_t operand);

// with_unpadded_output() returns a CPU step whose output is an allocation of exactly the right
// size. AddressSanitizer can then see an access just outside the output.
Step with_unpadded_output(Step step);

}  // namespace course
