#pragma once

// This file says why the group of an asynchronous operation may not be complete.

#include "common/simulator/checks/wait_log.hpp"

namespace course::sim {

// This adds notes at the waits and commits that matter, and sets the hint. `is_source` says that it
// would be enough for the operation to have read its source.
void explain_pending_group(const Phrases& phrases, Queue queue, const WaitLog& log,
                           const AccessRecord& operation, bool is_source, Finding& finding);

}  // namespace course::sim
