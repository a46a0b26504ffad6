#pragma once

// The host's side of gathering_loop.cuh, for code that is not compiled for Hopper alone.

#include "04_column_major/lib/gathered_schedule.hpp"
