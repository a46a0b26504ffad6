#pragma once

// This file says what holds a whole program back, and what to try.

#include "common/simulator/estimate/program.hpp"

namespace course::sim {

// This function sets the program's category, reason, remedies and remark from its charges.
void add_advice(ProgramEstimate& program);

}  // namespace course::sim
