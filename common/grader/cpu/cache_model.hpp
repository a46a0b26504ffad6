#pragma once

// This file simulates a CPU's cache, for the budget cache_lines_per_output. The cache is tiny, so
// that even a small matrix shows whether a loop uses its cache lines well. The model sees the loads
// and stores of an answer that was compiled as CpuBuild::kCounted.

#include <cstdint>

namespace course {

void reset_cache_model();  // reset_cache_model() empties the cache, and starts counting again.
// cache_misses() returns how many cache lines have been fetched since the last reset.
std::uint64_t cache_misses();

}  // namespace course
