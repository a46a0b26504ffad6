#pragma once

// This file is the phase that gives a launch its results. The phase runs every block of the
// optimised PTX, and checks the bounds of every access. It uses all cores if the order of the
// blocks does not matter.

#include "common/simulator/runtime/interpretation.hpp"

namespace course::sim {

// The check phase has already reported the mistakes of the blocks in `explained`, so they are not
// reported again.
ptx::GridResult run_for_results(const Launch& launch, const Phrases& say,
                                const BlockSet& explained);

}  // namespace course::sim
