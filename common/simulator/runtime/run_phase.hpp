#pragma once

// The phase that gives a launch its results. It runs every block of the optimised PTX, on all cores
// where the order of the blocks does not matter, and checks the bounds of every access.

#include "common/simulator/runtime/interpretation.hpp"

namespace course::sim {

// What has been reported of `explained` blocks is not reported again.
ptx::GridResult run_for_results(const Launch& launch, const Phrases& say,
                                const BlockSet& explained);

}  // namespace course::sim
