#pragma once

// This file connects the runtime's calls with the Schedule, which estimates a whole program's time.

#include <driver_types.h>

#include "common/simulator/estimate/schedule.hpp"

namespace course::sim {

// The result is null unless the current Recording times the whole program.
Schedule* current_schedule();

StreamCall call_in(cudaStream_t stream, Code code);

}  // namespace course::sim
