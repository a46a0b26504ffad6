#pragma once

// This file is the phase that finds out which threads write to a few bytes, such as a wrong entry
// of a result. The phase runs only if the recording's listener names such bytes. Afterwards it
// undoes the stores.

#include "common/simulator/runtime/interpretation.hpp"

namespace course::sim {

// Every block has to run. So a large launch uses its optimised PTX, which is several times quicker.
// A small launch uses its debug PTX, whose lines are exact.
void announce_watched_writes(const Launch& launch, const Phrases& phrases, bool is_large);

}  // namespace course::sim
