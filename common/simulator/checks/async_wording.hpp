#pragma once

// This file puts a hazard of an asynchronous operation into words.

#include "common/simulator/checks/async_use.hpp"

namespace course::sim {

// A thread's own access, or the start of an operation.
struct ConflictSide {
  AccessRecord record;
  const AsyncUse* use;  // It is null for the first kind.
};

// Nothing orders the two, and at least one is an operation.
Finding explain_conflict(const Phrases& phrases, const ConflictSide& earlier,
                         const ConflictSide& later, const Target& what);

Finding explain_missing_proxy_fence(const Phrases& phrases, const AccessRecord& store,
                                    const AsyncUse& reader, const Target& what);

// `returned_at` is where the block's last thread ended, or 0.
Finding explain_exit_during_copy(const Phrases& phrases, const AsyncUse& copy, const Target& what,
                                 std::uint64_t block, Code returned_at);

}  // namespace course::sim
