#pragma once

// This file puts into words why some warps wait for ever, and what is wrong with an mbarrier's
// counts.

#include "common/simulator/checks/phrases.hpp"
#include "common/simulator/memory/asynchronous.hpp"

namespace course::sim {

std::string name_of(const MbarrierState& mbarrier,
                    const Phrases& phrases);  // It gives "`full[1]`".

Finding explain_deadlock(const Deadlock& deadlock, const Phrases& phrases);

// This is for a copy that is still under way when the phase completes.
Finding explain_uncounted_bytes(const WarpAt& copier, const MbarrierState& mbarrier,
                                const Phrases& phrases);

}  // namespace course::sim
