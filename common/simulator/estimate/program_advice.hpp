#pragma once

// This says what holds a whole program back, and what to try.

#include "common/simulator/estimate/program.hpp"

namespace course::sim {

// It sets the burden, the reason, the remedies and the remark from the charges.
void add_advice(ProgramEstimate& program);

}  // namespace course::sim
