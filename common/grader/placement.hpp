#pragma once

// Other places for a step's operands than the workbench gives them.

#include "common/harness/step.hpp"

namespace course {

// The same step on the device, with one operand starting one element into its allocation. The
// inputs are numbered first, and then the output.
Step with_operand_shifted(Step step, std::size_t operand);

// The same step on the host, with nothing around its output, so that a sanitizer sees the edges.
Step with_bare_output(Step step);

}  // namespace course
