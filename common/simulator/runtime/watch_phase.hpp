#pragma once

// This phase finds out which threads write to a few bytes, such as a wrong entry of a result. It
// runs only if the recording's listener names such bytes, and what it stores is undone.

#include "common/simulator/runtime/interpretation.hpp"

namespace course::sim {

// Every block is traced. So a large launch runs in its optimised form, which is several times
// quicker, and a small one in its debug form, whose lines are exact.
void announce_watched_writes(const Launch& launch, const Phrases& phrases, bool is_large);

}  // namespace course::sim
