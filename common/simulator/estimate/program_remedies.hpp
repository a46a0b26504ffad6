#pragma once

// This file says what to try, so that a whole program takes less time.

#include <vector>

#include "common/simulator/estimate/charge_sum.hpp"
#include "common/simulator/estimate/program.hpp"

namespace course::sim {

// The result has every remedy that applies to the program, even one that would gain nothing.
std::vector<Remedy> remedies_for(const ProgramEstimate& program);

// Pinning says what pinned memory would save in the copies, and what it would cost to pin it.
struct Pinning {
  ChargeSum copies;
  double saved_ms, cost_ms;
};

Pinning pinning_for(const ProgramEstimate& program);

}  // namespace course::sim
