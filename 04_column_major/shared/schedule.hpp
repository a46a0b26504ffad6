#pragma once

// This header has the gathering loop's planner, for code that is not compiled for Hopper alone.

#include "04_column_major/lib/gathered_schedule.hpp"
