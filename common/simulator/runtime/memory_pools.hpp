#pragma once

// What the ordinary allocator shares with the one that works in the order of a stream.

#include <driver_types.h>

#include "common/simulator/memory/region.hpp"

namespace course::sim {

cudaError_t allocate_memory(void** pointer, std::size_t bytes, MemoryKind kind, Code code);
void free_memory(Address start, Code code);

void return_to_pool(Address start);  // If it came from one.

}  // namespace course::sim
