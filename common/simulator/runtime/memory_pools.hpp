#pragma once

// What the ordinary allocator shares with the one that works in the order of a stream.

#include <driver_types.h>

#include "common/simulator/runtime/graph.hpp"

namespace course::sim {

cudaError_t allocate_memory(void** pointer, std::size_t bytes, MemoryKind kind, Code code);
void free_memory(Address start, Code code);

// Returns false if a graph has allocated it. Its address is then kept for the graph's next run.
bool return_to_pool(Address start, Code code);

// The nodes of a graph. The first gives the address at once, and has no task if there is no room.
NodeWork allocating(void** pointer, std::size_t bytes, Code code);
NodeWork freeing(void* pointer, Code code);

}  // namespace course::sim
