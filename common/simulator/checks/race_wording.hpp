#pragma once

// This file puts a race into words.

#include "common/simulator/checks/wait_log.hpp"

namespace course::sim {

// This is the smallest group of threads that holds two given ones.
enum class Distance : std::uint8_t { kWarp, kBlock, kGrid };

Distance distance(const ThreadAt& a, const ThreadAt& b);

Finding explain_race(const Phrases& phrases, const ThreadAt& earlier, const ThreadAt& later,
                     const Target& what, bool may_have_flags);
Finding explain_same_value(const Phrases& phrases, const ThreadAt& earlier, const ThreadAt& later,
                           const Target& what);

// This rewords a race in which the threads do meet at a barrier, but at a relaxed one. `code` is 0
// if that barrier's place is not known.
void blame_relaxed_barrier(Code code, Finding& finding);

// This rewords a race between two blocks, in which the access at `code` is atomic only in its
// block.
void blame_block_scope(Code code, Finding& finding);

// This is for a cp.async that is still under way.
Finding explain_missing_wait(const Phrases& phrases, const AccessRecord& copy, const WaitLog& log,
                             const ThreadAt& who, const Target& what);

}  // namespace course::sim
